package dev.literatim.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.Matrix;
import dev.literatim.Rig;
import dev.literatim.Served;
import dev.literatim.Servers;
import dev.literatim.testbed.Flavor;
import dev.literatim.testbed.Server;
import dev.literatim.testbed.Sql;
import dev.literatim.testbed.Wait;
import java.util.Map;
import java.util.function.Supplier;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

@Tag(Matrix.FULL)
class StatusPageIT {
    private static final String MARKUP = "<img src=x onerror=document.title=7>";

    @Test
    void showsACopyAnOutageAndARefusalAndThenThatTheJobIsLost() {
        try (Server source = Servers.own(Flavor.MYSQL84, Server.Role.SOURCE);
                Rig rig = new Rig(source, Servers.target(Flavor.POSTGRES), "store")) {
            Map.of("customers", 900, "order_lines", 60_000, "orders", 12_000, "products", 400)
                    .forEach((table, rows) -> rig.sql(
                            "CREATE TABLE %s (id INT PRIMARY KEY, v TEXT); INSERT INTO %1$s SELECT n, REPEAT('a', 600) FROM %s; ANALYZE TABLE %1$s"
                                    .formatted(table, Sql.numbers(rows))));
            Served run = Served.by(rig.launch("--serve", "0", "--max-copy-rate", "4000", "--verify-every", "1d"));
            try (Browser browser = new Browser(run.url())) {
                browser.open("");
                run.job().await("half of the copy is done", () -> {
                    rig.sql("UPDATE customers SET v = UUID() WHERE id < 100");
                    return run.status().at("/tables/1/copied_rows").asLong() > 30_000;
                });
                browser.expect(
                        "page-copy",
                        "Copying",
                        "store.order_lines",
                        "copying",
                        "to copy, about",
                        "until needed binlog can expire",
                        "Flink's UI");
                run.job().awaitEqual(rig);

                rig.sql("CREATE TABLE `" + MARKUP + "` (id INT PRIMARY KEY, v TEXT)");
                browser.expect("page-live", "Following", "5 of 5", "store." + MARKUP);
                assertThat(browser.complaints()).isEmpty();

                rig.command("recopy", "orders").expect(0);
                browser.expect("page-recopy", "New copies", "store.orders: ", "asked");
                browser.expect("page-verified", "Following", "Equal");

                source.kill();
                browser.expect("page-outage", "Source out of reach", "Cannot connect to the source", "Unknown");
                source.restart();
                browser.expect("page-recovered", "Following");

                rig.sql("INSERT INTO `" + MARKUP + "` VALUES (1, 'a\\0')");
                browser.expect("page-refusal", "Stopped", MARKUP, "holds a NUL character", "--nul strip");
                run.job().end().expect(1);
                browser.expect("page-lost", "This page has lost the job", "--nul strip");
                assertThat(browser.evaluate("document.images.length")).isEqualTo(0L);

                rig.startStatus("--serve", Integer.toString(run.port()));
                browser.becomePhoneInTheDark();
                Wait.until(
                        "the page has found a server again",
                        () -> browser.find("#state").getText().equals("Stopped"));
                browser.expect("page-phone", "--nul strip", "store.orders");
                assertThat(browser.evaluate("document.documentElement.scrollWidth"))
                        .isEqualTo(360L);
                assertThat(browser.find("body").getCssValue("background-color")).isEqualTo("rgba(18, 21, 27, 1)");
            }
        }
    }

    @Test
    void tenThousandTablesAreSearchedSortedAndPagedByKeyboard() {
        try (Server source = Servers.own(Flavor.MARIADB, Server.Role.SOURCE);
                Rig rig = Rig.toJson(source)) {
            rig.sql(
                    "DELIMITER //\nFOR i IN 1..10000 DO EXECUTE IMMEDIATE CONCAT('CREATE TABLE t', i, ' (id INT PRIMARY KEY)'); END FOR//");
            Served run = Served.by(rig.launch("--serve", "0", "--mode", "stream-only"));
            try (Browser browser = new Browser(run.url())) {
                browser.open("");
                browser.expect("page-many", "10,000 of 10,000", "1 to 100 of 10,000 tables");
                assertThat(browser.evaluate("document.querySelectorAll('#tables tr').length"))
                        .isEqualTo(100L);
                Supplier<String> first =
                        () -> String.valueOf(browser.evaluate("document.querySelector('#tables th').textContent"));

                // Past the four links to the search, and on to the first column's head.
                browser.press(Keys.TAB, Keys.TAB, Keys.TAB, Keys.TAB, Keys.TAB, ".T9", Keys.TAB, Keys.ENTER);
                browser.expect("page-search", "1 to 100 of 1,111 tables");
                assertThat(first.get()).endsWith(".t9");
                browser.press(Keys.SPACE);
                assertThat(first.get()).endsWith(".t9999");
                browser.press(Keys.TAB, Keys.TAB, Keys.TAB, Keys.TAB, Keys.TAB, Keys.TAB, Keys.ENTER);
                assertThat(first.get()).endsWith(".t9899");

                rig.sql("DROP TABLE t9999");
                browser.expect("page-search", "101 to 200 of 1,110 tables");
                assertThat(browser.evaluate("document.activeElement.id"))
                        .as("an update leaves the focus alone")
                        .isEqualTo("next");
                assertThat(browser.complaints()).isEmpty();
            }
        }
    }

    @Test
    void showsATableThatIsSetAsideUntilItIsBack() {
        try (Rig rig = Rig.into(Flavor.POSTGRES)) {
            rig.fill(3);
            rig.sql("CREATE TABLE bad (id INT PRIMARY KEY, day DATE)");
            rig.catchUp();
            rig.sql("SET sql_mode = ''; INSERT INTO bad VALUES (1, '0000-00-00')");
            Served run = Served.by(rig.start("--serve", "0", "--on-bad-table", "set-aside", "--verify-every", "1s"));
            try (Browser browser = new Browser(run.url())) {
                browser.open("");
                browser.expect(
                        "page-set-aside",
                        "Table set aside",
                        "0000-00-00",
                        rig.named("literatim recopy @DB@.bad"),
                        "1 of 2",
                        "1 table left out");
                run.awaitUnhealthy("set_aside: ");
                assertThat(run.metric("literatim_table_set_aside")).isEqualTo("1.0");

                rig.sql("DELETE FROM bad");
                rig.command("recopy", "bad").expect(0);
                browser.expect("page-back", "Following", "2 of 2");
            }
        }
    }
}
