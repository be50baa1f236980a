package dev.literatim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.testbed.Flavor;
import dev.literatim.testbed.Server;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Under MINIMAL, MariaDB logs a function's UPDATE and its REPLACE of the same columns just as one UPDATE of two rows.
 */
class PartialReplacesIT {
    private static final String MINIMAL = "SET binlog_row_image = MINIMAL;";
    private static final String TABLES = """
        CREATE TABLE stock (id INT PRIMARY KEY, page INT, price INT DEFAULT 7);
        CREATE TABLE member (id INT PRIMARY KEY, mail INT NOT NULL UNIQUE, page INT);
        INSERT INTO stock VALUES (1, 1, 1), (2, 2, 2), (3, 3, 3);
        INSERT INTO member SELECT * FROM stock;
        """;
    private static final String UPSERT =
            "INSERT INTO stock (id, page) VALUES (1, 4), (2, 4) ON DUPLICATE KEY UPDATE page = page + 1;";

    /** Calls a function with these statements, which is not strict about columns without a default. */
    private static void call(Rig rig, String statements, String afterwards) {
        rig.sql("SET sql_mode = '';\nDELIMITER //\nCREATE FUNCTION f() RETURNS INT DETERMINISTIC BEGIN " + statements
                + "; RETURN 1; END//\nDELIMITER ;\n" + MINIMAL + "DO f();" + afterwards);
    }

    @Test
    void onlyAFunctionThatReplacesHasItsTableCopiedAgainEvenOnceItIsDropped() {
        String both = "UPDATE stock SET id = id, page = page + 1 WHERE id = 1; REPLACE stock (id, page) VALUES (%d, 8)";
        try (Rig rig = Rig.of(Flavor.MARIADB, Flavor.MYSQL84)) {
            rig.sql(TABLES);
            Job job = rig.start();
            Runnable awaitEqual =
                    () -> job.await("it is in step", () -> rig.differences().isEmpty());
            awaitEqual.run();

            rig.sql(MINIMAL + UPSERT + "UPDATE member SET page = 5");
            awaitEqual.run();
            assertThat(job.said()).doesNotContain("again");

            call(rig, both.formatted(2), "");
            awaitEqual.run();

            rig.sql("DROP FUNCTION f");
            job.stop().expect(0);
            call(rig, both.formatted(3), "DROP FUNCTION f");
            rig.catchUpAndCompare();
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void aUserWhoCannotSeeFunctionsHasNoTableCopiedForAnOrdinaryUpdate() {
        try (Rig rig = Rig.of(Flavor.MARIADB, Flavor.MYSQL84)) {
            rig.sql(TABLES + "CREATE USER @DB@ IDENTIFIED BY '" + Server.PASSWORD
                    + "'; GRANT SELECT ON @DB@.* TO @DB@; GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO @DB@");
            rig.sourceUrl = rig.sourceUrl.replace(Server.USER + ":", rig.database + ":");
            rig.catchUp();

            rig.sql(MINIMAL + """
                UPDATE stock SET page = 5; UPDATE stock SET id = id + 10; UPDATE stock SET id = id - 10;
                UPDATE stock SET id = 1, page = 6 WHERE id = 1; UPDATE member SET page = 5; UPDATE member SET mail = mail + 10""");
            assertThat(rig.catchUp()).doesNotContain("again");
            rig.assertEqual();

            call(
                    rig,
                    "UPDATE member SET mail = 21, page = 1 WHERE id = 1; REPLACE member (mail, page) VALUES (12, 9)",
                    UPSERT);
            assertThat(rig.catchUp()).contains(".member again", ".stock again", "GRANT SELECT ON mysql.proc");
            rig.assertEqual();
        }
    }
}
