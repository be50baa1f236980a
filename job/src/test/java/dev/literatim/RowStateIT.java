package dev.literatim;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.literatim.testbed.Commands;
import dev.literatim.testbed.Flavor;
import dev.literatim.testbed.Server;
import dev.literatim.testbed.Sql;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Cascades and partial images that only the job's own row state can resolve, and what becomes of that state. */
class RowStateIT {
    private static final String SHOP = """
            CREATE TABLE buyer (id INT PRIMARY KEY, note VARCHAR(40) DEFAULT 'a default of buyers');
            CREATE TABLE cart (id INT PRIMARY KEY, buyer INT, note VARCHAR(40), FOREIGN KEY (buyer) REFERENCES buyer (id) ON DELETE CASCADE ON UPDATE CASCADE);
            CREATE TABLE item (id INT PRIMARY KEY, cart INT, mail VARCHAR(40), pin VARCHAR(40), FOREIGN KEY (cart) REFERENCES cart (id) ON DELETE CASCADE);
            INSERT INTO buyer SELECT n, 'a value of buyers' FROM %s;
            INSERT INTO cart SELECT id, id, 'a value of carts' FROM buyer;
            INSERT INTO item SELECT id, id, 'someone@example.org', 'a secret pin' FROM buyer""".formatted(Sql.numbers(6));

    /** Those from the log, each as its operation, its table and its marks. */
    private static List<String> logged(Rig rig) {
        return rig.events().stream()
                .filter(event -> !event.get("op").asText().equals("r"))
                .map(event -> event.get("op").asText() + " "
                        + event.at("/source/table").asText() + (event.has("cascaded") ? " cascaded" : "")
                        + (event.has("last") ? " last" : ""))
                .toList();
    }

    @Test
    void eachCascadedRowIsAWholeEventInItsParentsTransaction() {
        try (Rig rig = Rig.toJson(Flavor.MARIADB)) {
            rig.sql(SHOP);
            assertThat(rig.command("check").expect(0))
                    .contains("row state", rig.named("@DB@.cart (1 MB), @DB@.item (1 MB)"));
            rig.catchUp();
            rig.sql(
                    "SET binlog_row_image = MINIMAL; UPDATE cart SET note = 'new' WHERE id = 1; SET binlog_row_image = FULL;"
                            + "BEGIN; DELETE FROM buyer WHERE id = 1; UPDATE buyer SET id = 22 WHERE id = 2; COMMIT");

            assertThat(rig.catchUp()).doesNotContain("again");

            assertThat(logged(rig))
                    .containsExactly(
                            "u cart last",
                            "d buyer",
                            "d cart cascaded",
                            "d item cascaded",
                            "u buyer",
                            "u cart cascaded last");
            assertThat(StrictConsumer.differences(rig)).isEmpty();
        }
    }

    @Test
    void withoutItsCheckpointATableIsCopiedAgainOnlyIfACascadeHasReachedIt() {
        try (Rig rig = Rig.toJson(Flavor.MYSQL84)) {
            rig.sql(SHOP);
            rig.catchUp();
            rig.loseCheckpoints();
            rig.sql("UPDATE cart SET note = 'new'");
            assertThat(rig.catchUp()).doesNotContain("again");

            rig.loseCheckpoints();
            rig.sql("DELETE FROM cart WHERE id = 1");
            assertThat(rig.catchUp())
                    .contains(rig.named("Copying @DB@.item again"))
                    .doesNotContain("cart again");

            assertThat(StrictConsumer.differences(rig)).isEmpty();
        }
    }

    @Test
    void aCheckpointWithoutItsFilesIsRefusedWithARemedyThatWorks() throws IOException {
        try (Rig rig = Rig.toJson(Flavor.MYSQL84)) {
            rig.sql(SHOP + "; INSERT INTO item SELECT 10 + n, 1, SHA1(n), SHA1(-n) FROM " + Sql.numbers(2000));
            rig.catchUp();
            try (Stream<Path> files = Files.walk(rig.stateFolder())) {
                files.filter(file -> Files.isRegularFile(file) && !file.endsWith("_metadata"))
                        .forEach(file -> file.toFile().delete());
            }
            rig.sql("DELETE FROM buyer WHERE id = 1");

            assertThat(rig.refusal()).contains("row state in the last checkpoint", "delete the folder checkpoints");

            rig.loseCheckpoints();
            rig.catchUp();
            assertThat(StrictConsumer.differences(rig)).isEmpty();
        }
    }

    @Test
    void cascadesComeThroughTablesThatAreNotIncludedAndNoHiddenValueIsStored() {
        try (Rig rig = Rig.toJson(Flavor.MYSQL84)) {
            String[] options = {
                "--include", "item", "--mask", "item.mail=hash", "--mask-key", "k", "--exclude-columns", "item.pin"
            };
            rig.sql(SHOP);
            rig.catchUp(options);
            rig.sql(
                    "ALTER TABLE buyer ADD first INT FIRST; RENAME TABLE cart TO basket; INSERT INTO basket VALUES (9, 3, 'a value of carts');"
                            + "INSERT INTO item VALUES (9, 9, 'someone@example.org', 'a secret pin'); DELETE FROM buyer WHERE id = 3");

            assertThat(rig.catchUp(options)).doesNotContain("again");

            assertThat(logged(rig)).containsExactly("c item last", "d item cascaded", "d item cascaded last");
            assertThat(StrictConsumer.differences(rig, options)).isEmpty();
            assertThat(List.of("of buyers", "of carts", "someone@", "secret pin"))
                    .noneMatch(rig::hasStored);
            assertThat(rig.hasStored("basket"))
                    .as("the search finds what is stored")
                    .isTrue();
        }
    }

    @Test
    void aParentThatTheUserMayNotReadIsRefused() {
        try (Rig rig = Rig.into(Flavor.POSTGRES)) {
            rig.sql(
                    SHOP
                            + "; CREATE USER @DB@ IDENTIFIED BY 'pw'; GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO @DB@; GRANT SELECT ON cart TO @DB@");
            rig.sourceUrl = rig.sourceUrl.replaceFirst("//.*@", rig.named("//@DB@:pw@"));

            assertThat(rig.refusal("--include", "cart")).contains(rig.named("GRANT SELECT ON `@DB@`.`buyer`"));

            rig.sql("GRANT SELECT ON buyer TO @DB@");
            rig.catchUp("--include", "cart");
            rig.sql("DELETE FROM buyer WHERE id > 2; UPDATE buyer SET id = 7 WHERE id = 2");
            assertThat(rig.catchUp("--include", "cart")).doesNotContain("again");
            assertThat(rig.copy("SELECT id, buyer FROM @DB@.cart ORDER BY 1")).containsExactly("1,1", "2,7");
        }
    }

    @Test
    void aRowThatTheLogNeverShowedStopsTheJobUntilItsTableIsCopiedAgain() {
        try (Rig rig = Rig.toJson(Flavor.MYSQL84)) {
            rig.sql(SHOP);
            rig.catchUp();
            rig.sql(
                    "SET sql_log_bin = 0; INSERT INTO item VALUES (9, 1, '', ''); SET sql_log_bin = 1; UPDATE item SET mail = 'new' WHERE id = 9");

            assertThat(rig.refusal()).contains(rig.named("literatim recopy @DB@.item"));

            rig.command("recopy", "@DB@.item").expect(0);
            rig.catchUp();
            assertThat(StrictConsumer.differences(rig)).isEmpty();
        }
    }

    @Test
    void storedRowsTakeTheShapeOfEachAlter() {
        try (Rig rig = Rig.toJson(Flavor.MYSQL84)) {
            rig.sql(SHOP);
            rig.catchUp();
            rig.sql(
                    "ALTER TABLE item ADD size ENUM('s', 'l') NOT NULL DEFAULT 'l' FIRST, DROP pin, RENAME COLUMN mail TO address; ALTER TABLE item ADD pin INT;"
                            + "DELETE FROM cart WHERE id = 1");

            assertThat(rig.catchUp()).doesNotContain("again");

            List<JsonNode> events = rig.events();
            assertThat(events.get(events.size() - 1).get("before"))
                    .isEqualTo(Rig.json(
                            "{\"size\":\"l\",\"id\":1,\"cart\":1,\"address\":\"someone@example.org\",\"pin\":null}"));
        }
    }

    @Test
    void aCascadePassesThroughRowsThatWereNeverCopied() {
        try (Rig rig = Rig.into(Flavor.POSTGRES)) {
            rig.sql(SHOP);
            rig.catchUp("--mode", "stream-only");
            rig.sql("INSERT INTO item (id, cart) VALUES (11, 1), (12, 2); DELETE FROM buyer WHERE id = 1");

            rig.catchUp("--mode", "stream-only");

            assertThat(rig.copy("SELECT id FROM @DB@.item")).containsExactly("12");
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void aReplayAnnouncesNoCopyThatTheTargetHasHadAlready() {
        try (Rig rig = Rig.toJson(Flavor.MYSQL84)) {
            Path kept = rig.folder.resolve("kept");
            Path checkpoints = rig.stateFolder().resolve("checkpoints");
            rig.sql(SHOP + "; CREATE TABLE other (id INT PRIMARY KEY, v INT)");
            rig.catchUp();
            Commands.run(Commands.of("cp", "-R", checkpoints, kept));
            rig.sql("ALTER TABLE other MODIFY v TEXT");
            assertThat(rig.catchUp()).contains(".other again");

            rig.loseCheckpoints();
            Commands.run(Commands.of("mv", kept, checkpoints));

            assertThat(rig.catchUp()).doesNotContain(".other again");
        }
    }

    @Test
    void anOlderCheckpointIsNotReplayedThroughATableWhoseForeignKeysItLacks() {
        String[] options = {"--exclude", "_cart_new"};
        try (Rig rig = Rig.toJson(Flavor.MYSQL84)) {
            Path kept = rig.folder.resolve("kept");
            Path checkpoints = rig.stateFolder().resolve("checkpoints");
            rig.sql(SHOP);
            rig.catchUp(options);
            Commands.run(Commands.of("cp", "-R", checkpoints, kept));
            rig.sql("""
                CREATE TABLE _cart_new (id INT PRIMARY KEY, buyer INT, note VARCHAR(40), FOREIGN KEY (buyer) REFERENCES buyer (id) ON DELETE CASCADE);
                INSERT INTO _cart_new TABLE cart; SET foreign_key_checks = 0; DROP TABLE cart; RENAME TABLE _cart_new TO cart""");
            rig.catchUp(options);
            rig.sql("DELETE FROM buyer WHERE id = 1");
            rig.catchUp(options);

            rig.loseCheckpoints();
            Commands.run(Commands.of("mv", kept, checkpoints));
            rig.catchUp(options);
            rig.sql("INSERT INTO cart VALUES (1, 2, 'new'); DELETE FROM cart WHERE id = 1");
            rig.catchUp(options);

            assertThat(StrictConsumer.differences(rig, options)).isEmpty();
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void aReplicaThatLogsItsOwnCascadesDoesNotLogThoseOfAnOlderPrimary() {
        try (Server primary = Servers.own(Flavor.MYSQL84, Server.Role.SOURCE);
                Server replica = Servers.own(Flavor.MYSQL9, Server.Role.SOURCE);
                Rig rig = Rig.toJson(replica)) {
            replica.follow(primary);
            primary.execute("CREATE DATABASE IF NOT EXISTS " + rig.database);
            for (String sql : List.of(SHOP, "DELETE FROM buyer WHERE id = 1", "DELETE FROM buyer WHERE id = 2")) {
                primary.script(rig.database, sql);
                replica.value(
                        "SELECT WAIT_FOR_EXECUTED_GTID_SET('" + primary.value("SELECT @@gtid_executed") + "', 20)");
                rig.catchUp("--include", "item");
                assertThat(StrictConsumer.differences(rig, "--include", "item"))
                        .as(sql)
                        .isEmpty();
            }
        }
    }
}
