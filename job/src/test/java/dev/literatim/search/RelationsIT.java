package dev.literatim.search;

import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.Job;
import dev.literatim.Matrix;
import dev.literatim.OnlyInFull;
import dev.literatim.Servers;
import dev.literatim.Writers;
import dev.literatim.filter.Filters;
import dev.literatim.testbed.SearchServer;
import dev.literatim.testbed.Sql;
import dev.literatim.testbed.TcpProxy;
import dev.literatim.testbed.Wait;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class RelationsIT {
    static final String[] RULES = {"--nest", "orders.lines=items(n, qty)", "--embed", "orders.customer=customers(name)"
    };
    static final String ORDERS = """
            SELECT id, JSON_OBJECT('id', id, 'customer_id', customer_id,
              'lines', CAST(CONCAT('[', COALESCE((SELECT GROUP_CONCAT(JSON_OBJECT('n', n, 'qty', qty) ORDER BY n) FROM items WHERE order_id = o.id), ''), ']') AS JSON),
              'customer', (SELECT JSON_OBJECT('name', name) FROM customers c WHERE c.id = customer_id)) FROM orders o""";
    static final String ITEMS =
            "SELECT n, JSON_OBJECT('n', n, 'order_id', order_id, 'product_id', product_id, 'qty', qty) FROM items";

    private static Search shop(SearchServer.Kind kind) {
        return shop(new Search(kind));
    }

    static Search shop(Search search) {
        search.rig.sql("""
                CREATE TABLE customers (id VARCHAR(9) PRIMARY KEY, name VARCHAR(30), secret INT);
                CREATE TABLE products (id INT PRIMARY KEY);
                CREATE TABLE orders (id INT PRIMARY KEY, customer_id VARCHAR(9), FOREIGN KEY (customer_id) REFERENCES customers (id) ON DELETE SET NULL ON UPDATE CASCADE);
                CREATE TABLE items (n INT PRIMARY KEY, order_id INT, product_id INT, qty INT,
                  FOREIGN KEY (order_id) REFERENCES orders (id) ON DELETE CASCADE ON UPDATE CASCADE, FOREIGN KEY (product_id) REFERENCES products (id) ON DELETE CASCADE);
                INSERT INTO customers SELECT CONCAT('c', n), CONCAT('name ', n), n FROM %s;
                INSERT INTO products SELECT n FROM %1$s;
                INSERT INTO orders SELECT n, CONCAT('C', 1 + n %% 20) FROM %s;
                INSERT INTO items SELECT n, 1 + n %% 55, 1 + n %% 20, n FROM %s""".formatted(Sql.numbers(20), Sql.numbers(60), Sql.numbers(200)));
        return search;
    }

    static String change(Random random) {
        int customer = 1 + random.nextInt(25);
        int order = 1 + random.nextInt(70);
        int item = 1 + random.nextInt(250);
        int product = 1 + random.nextInt(20);
        return "SET binlog_row_image = " + (random.nextInt(4) == 0 ? "MINIMAL; " : "FULL; ")
                + switch (random.nextInt(14)) {
                    case 0 ->
                        "UPDATE customers SET name = 'name %d' WHERE id = 'c%d'".formatted(random.nextInt(), customer);
                    case 1 ->
                        "UPDATE customers SET id = 'c%d' WHERE id = 'c%d'".formatted(1 + random.nextInt(25), customer);
                    case 2 -> "REPLACE INTO customers VALUES ('c%d', 'new', 0)".formatted(customer);
                    case 3 -> "UPDATE orders SET customer_id = 'c%d' WHERE id = %d".formatted(customer, order);
                    case 4 -> "UPDATE orders SET id = %d WHERE id = %d".formatted(1 + random.nextInt(70), order);
                    case 5 -> "REPLACE INTO orders VALUES (%d, 'c%d')".formatted(order, customer);
                    case 6 -> "REPLACE INTO products VALUES (%d)".formatted(product);
                    case 7 -> "UPDATE items SET order_id = %d WHERE n = %d".formatted(order, item);
                    case 8 -> "UPDATE items SET qty = qty + 1 WHERE order_id = " + order;
                    case 9 -> "DELETE FROM items WHERE n = " + item;
                    default -> "INSERT INTO items VALUES (%d, %d, %d, 1)".formatted(item, order, product);
                };
    }

    @ParameterizedTest
    @EnumSource
    @OnlyInFull("ELASTICSEARCH")
    void documentsFollowEveryChangeToTheirRows(SearchServer.Kind kind) {
        try (Search search = shop(kind)) {
            Job job = search.rig.start(RULES);
            job.await("it is copied", () -> search.holds("orders", ORDERS));
            assertThat(search.find(
                            "orders",
                            "{\"query\":{\"nested\":{\"path\":\"lines\",\"query\":{\"term\":{\"lines.qty\":7}}}}}"))
                    .containsOnlyKeys("8");
            try (Writers writers = new Writers(search.rig, 1, Servers.SEED, RelationsIT::change)) {
                job.await("there have been changes", () -> writers.commits() > 150);
            }
            search.rig.command("verify", List.of(RULES)).expect(0);
            search.assertHolds("orders", ORDERS);
            search.assertHolds("items", ITEMS);
            assertThat(job.said()).doesNotContain("again");

            search.rig.sql("ALTER TABLE customers MODIFY name INT AS (7) STORED; TRUNCATE items");
            job.await("the new rows are in", () -> search.holds("orders", ORDERS));
        }
    }

    @Test
    void killsLeaveNoStaleDocument() {
        try (Search search = shop(SearchServer.Kind.OPENSEARCH);
                TcpProxy proxy = search.proxy()) {
            search.rig.catchUp(RULES);
            for (int round = 0; round < 3; round++) {
                try (Writers writers = new Writers(search.rig, 1, Servers.SEED + round, RelationsIT::change)) {
                    Wait.until("there have been changes", () -> writers.commits() > 40);
                }
                AtomicBoolean changed = new AtomicBoolean();
                AtomicBoolean held = new AtomicBoolean();
                proxy.intercept((request, link) -> {
                    changed.compareAndSet(false, request.contains("\"_id\":\"writing\""));
                    if (changed.get() && request.contains("\"_id\":\"head\"")) {
                        link.silence();
                        held.set(true);
                        return "";
                    }
                    return request;
                });
                search.rig.launch(RULES).await("it is about to commit", held::get);
                search.rig.kill();
                proxy.intercept((request, link) -> request);
                search.rig.catchUp(RULES);
                search.assertHolds("orders", ORDERS);
                search.assertHolds("items", ITEMS);
            }
        }
    }

    @Test
    void verifySeesAStaleField() {
        try (Search search = shop(SearchServer.Kind.OPENSEARCH)) {
            search.rig.catchUp(RULES);
            search.send(
                    "PUT",
                    "/@DB@.orders/_doc/2",
                    search.documents("orders")
                            .get("2")
                            .toString()
                            .replace("name 3", "stale")
                            .replace("\"qty\":56", "\"qty\":0"));

            assertThat(search.rig.command("verify", List.of(RULES)).expect(1))
                    .contains("customer.name is \"name 3\" in the source, and \"stale\"", "lines.qty = 56): missing");
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "orders.lines=itemz|is not one of the pipeline's tables",
                "orders.id=items|has a column id already",
                "orders.lines=items(quantity)|has no column quantity",
                "customers.lines=items|has 0 foreign keys",
                "customers.lines=items by qty|do not match a unique key"
            })
    void aWrongRuleIsRefusedAndARightOneThenWorks(String rule, String words) {
        try (Search search = shop(SearchServer.Kind.OPENSEARCH)) {
            assertThat(search.rig.refusal("--nest", rule)).contains(words);
            search.rig.catchUp(RULES);
            search.assertHolds("orders", ORDERS);
        }
    }

    @Test
    void rowsAreRelatedByTheSourcesCollation() {
        String[] rules = {
            "--nest", "p.children=c(id)", "--embed", "c.parent=p(n)", "--embed", "strict.parent=p(n) by other"
        };
        try (Search search = new Search(SearchServer.Kind.OPENSEARCH)) {
            search.rig.sql("""
                CREATE TABLE p (name VARCHAR(9) PRIMARY KEY, n INT, other VARCHAR(9) CHARSET latin1 COLLATE latin1_german2_ci UNIQUE) COLLATE utf8mb4_0900_as_ci;
                CREATE TABLE c (id INT PRIMARY KEY, other VARCHAR(9) CHARSET latin1 COLLATE latin1_german2_ci, FOREIGN KEY (other) REFERENCES p (other));
                CREATE TABLE strict (id INT PRIMARY KEY, other VARCHAR(9)) COLLATE utf8mb4_0900_as_ci;
                INSERT INTO p VALUES ('jose', 1, 'Müller'); INSERT INTO c VALUES (1, 'MUELLER '), (2, NULL);
                INSERT INTO strict VALUES (1, 'JOSE'), (2, 'josé')""");
            search.rig.catchUp(rules);
            search.rig.sql("INSERT INTO c VALUES (3, 'mueller'); UPDATE p SET n = 2");
            search.rig.catchUp(rules);

            assertThat(search.documents("p").values())
                    .singleElement()
                    .extracting(document -> document.get("children").findValuesAsText("id"))
                    .isEqualTo(List.of("1", "3"));
            assertThat(search.documents("c").values())
                    .filteredOn(document -> document.at("/parent/n").asInt() == 2)
                    .hasSize(2);
            assertThat(search.documents("strict").values())
                    .filteredOn(document -> document.hasNonNull("parent"))
                    .extracting(document -> document.get("id").asInt())
                    .containsExactly(1);
            search.rig.command("verify", List.of(rules)).expect(0);
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void relatedRowsThatAFilterStopsAreInNoDocument() {
        Filters filters =
                new Filters(Map.of("items", "qty > 50", "customers", "name LIKE 'name 1%'", "orders", "id < 50"));
        try (Search search = shop(SearchServer.Kind.OPENSEARCH)) {
            search.rig.catchUp(filters.options(RULES));
            try (Writers writers = new Writers(search.rig, 1, Servers.SEED, RelationsIT::change)) {
                Wait.until("there have been changes", () -> writers.commits() > 150);
            }
            search.rig.catchUp(filters.options(RULES));

            search.rig.command("verify", List.of(filters.options(RULES))).expect(0);
            filters.prune(search.rig);
            search.assertHolds("orders", ORDERS);
        }
    }
}
