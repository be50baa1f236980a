package dev.literatim.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.literatim.testbed.Server;
import dev.literatim.testbed.Sql;
import java.util.stream.IntStream;
import java.util.zip.CRC32;

/**
 * Customers, their orders, and three lines for each order. Old orders go as fast as new ones come, so that every run
 * finds tables of the same size. Nothing cascades.
 */
final class Shop {
    static final String DATABASE = "shop";
    static final int CHANGES_PER_TRANSACTION = 100;

    private static final String TABLES = """
            CREATE TABLE numbers (n INT PRIMARY KEY) SELECT n - 1 AS n FROM %s;
            CREATE TABLE customer (id INT PRIMARY KEY, land CHAR(2) NOT NULL, name VARCHAR(80) NOT NULL, email VARCHAR(100) NOT NULL,
              address VARCHAR(200), created_at DATETIME(6) NOT NULL);
            CREATE TABLE orders (id INT PRIMARY KEY, c INT NOT NULL, size ENUM('s','m','l') NOT NULL, status VARCHAR(12) NOT NULL, note VARCHAR(255),
              amount DECIMAL(12,2) NOT NULL, created_at DATETIME(6) NOT NULL, attrs JSON, FOREIGN KEY (c) REFERENCES customer (id));
            CREATE TABLE line (id INT PRIMARY KEY, o INT NOT NULL, n INT NOT NULL, sku VARCHAR(20) NOT NULL, title VARCHAR(100) NOT NULL,
              price DECIMAL(12,2) NOT NULL, FOREIGN KEY (o) REFERENCES orders (id));
            """;

    private final Server source;
    private final int customers;
    private final int orders;
    private int transactions;

    /** Makes and fills the tables. The rows are a multiple of 25,000. */
    Shop(Server source, int rows) {
        this.source = source;
        customers = rows / 25;
        orders = customers * 6;
        source.execute("CREATE DATABASE " + DATABASE);
        source.script(
                DATABASE,
                "SET sql_log_bin = 0;"
                        + TABLES.formatted(Sql.numbers(1000))
                        + IntStream.range(0, customers / 1000)
                                .mapToObj(k -> register(k * 1000, 1000))
                                .collect(joining())
                        + IntStream.range(0, orders / 250)
                                .mapToObj(k -> place(k * 250, 250))
                                .collect(joining())
                        + "ANALYZE TABLE customer, orders, line");
    }

    private static String register(int first, int count) {
        return """
                INSERT INTO customer SELECT i, SUBSTR('atbechczdedkesfifrgbieitnlnoplptseusjpca', 1 + CRC32(i) %% 20 * 2, 2), CONCAT('Customer ', i),
                  CONCAT('user', i, '@example.com'), CONCAT(i %% 200, ' Main Street, ', MD5(i)), TIMESTAMP'2023-01-01 00:00:00' + INTERVAL i MINUTE FROM %s;
                """.formatted(ids(first, count));
    }

    private String place(int first, int count) {
        return """
                INSERT INTO orders SELECT i, CRC32(i) %% %d, 1 + i %% 3, 'paid', IF(i %% 10 = 0, NULL, CONCAT('order note ', MD5(i))), CRC32(i) %% 1000000 / 100,
                  TIMESTAMP'2024-01-01 00:00:00' + INTERVAL i * 1000003 MICROSECOND, JSON_OBJECT('channel', 'web', 'coupon', i %% 5000) FROM %s;
                INSERT INTO line SELECT i, i DIV 3, 1 + CRC32(i) %% 9, CONCAT('SKU-', i %% 5000), CONCAT('Article ', MD5(i %% 5000)), CRC32(i) %% 10000 / 100 FROM %s;
                """.formatted(customers, ids(first, count), ids(first * 3, count * 3));
    }

    private static String ids(int first, int count) {
        return "(SELECT %d + n AS i FROM numbers WHERE n < %d) ids".formatted(first, count);
    }

    /** Commits transactions of 40 inserts, 20 updates and 40 deletes, each of which changes all three tables. */
    void log(int count) {
        source.script(
                DATABASE,
                IntStream.range(transactions, transactions + count)
                        .mapToObj(this::transaction)
                        .collect(joining()));
        transactions += count;
    }

    // Each update is of a column that the queries read. Literatim would pass on no other, and be flattered by it.
    private String transaction(int number) {
        int oldest = number * 10;
        int amended = oldest + 10 + (int) (number * 7919L % (orders - 10));
        return "BEGIN;" + place(oldest + orders, 10)
                + """
                UPDATE line SET n = n + 1 WHERE id BETWEEN %d AND %d;
                UPDATE orders SET size = IF(size = 's', 'l', 's') WHERE id BETWEEN %d AND %d;
                UPDATE customer SET land = IF(land = 'de', 'fr', 'de') WHERE id = %d;
                DELETE FROM line WHERE id BETWEEN %d AND %d;
                DELETE FROM orders WHERE id BETWEEN %d AND %d; COMMIT;
                """.formatted(
                                amended * 3,
                                amended * 3 + 14,
                                amended,
                                amended + 3,
                                number % customers,
                                oldest * 3,
                                oldest * 3 + 29,
                                oldest,
                                oldest + 9);
    }

    /** The sum of a CRC-32 for each row that MySQL gives for the query, with commas between its values. */
    long checksum(String query) {
        try (Sql session = source.connect()) {
            session.execute("USE " + DATABASE);
            return session.rows(query).stream()
                    .mapToLong(row -> {
                        CRC32 crc = new CRC32();
                        crc.update(String.join(",", row).getBytes(UTF_8));
                        return crc.getValue();
                    })
                    .sum();
        }
    }
}
