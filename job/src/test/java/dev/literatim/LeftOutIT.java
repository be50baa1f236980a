package dev.literatim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.testbed.Flavor;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What has been kept from the target does not reach it by another way. */
class LeftOutIT {
    private static final String TABLES =
            "CREATE TABLE t (id INT PRIMARY KEY); CREATE TABLE cards (id INT PRIMARY KEY, pan VARCHAR(19)); INSERT INTO cards VALUES (1, 'secret')";

    @Test
    @Tag(Matrix.FULL)
    void anExcludedTableGoesThroughAnOnlineSchemaChange() {
        try (Rig rig = Rig.toJson(Flavor.MYSQL84)) {
            rig.sql(TABLES);
            rig.catchUp("--exclude", "cards");
            rig.sql("""
                    CREATE TABLE _cards_gho LIKE cards; ALTER TABLE _cards_gho ADD n INT; INSERT INTO _cards_gho (id, pan) SELECT * FROM cards;
                    RENAME TABLE cards TO _cards_del, _cards_gho TO cards; INSERT INTO t VALUES (4711)""");
            rig.catchUp("--exclude", "cards");
            assertThat(rig.events().toString()).contains("4711").doesNotContain("secret");
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void anOnlineSchemaChangeGivesAHiddenColumnAnothersName() {
        try (Rig rig = Rig.toJson(Flavor.MYSQL84)) {
            String[] rules = {"--include", "cards", "--exclude-columns", "cards.pan"};
            rig.sql(TABLES + "; ALTER TABLE cards ADD expiry DATE, ADD number VARCHAR(19)");
            rig.catchUp(rules);
            rig.sql("""
                    CREATE TABLE _cards_new LIKE cards; ALTER TABLE _cards_new DROP number, CHANGE pan number VARCHAR(19);
                    INSERT INTO _cards_new SELECT id, pan, expiry FROM cards; RENAME TABLE cards TO _cards_old, _cards_new TO cards""");
            assertThat(rig.refusal(rules)).contains(rig.named("--reveal @DB@.cards.number"));
            assertThat(rig.events().toString()).doesNotContain("secret");
        }
    }

    @Test
    void anExclusionIsMistypedOnALaterRun() {
        try (Rig rig = Rig.toJson(Flavor.MYSQL84)) {
            rig.sql(TABLES);
            rig.catchUp("--exclude", "cards");
            assertThat(rig.refusal("--exclude", "crads")).contains("crads names no table", rig.named("@DB@.cards"));
            assertThat(rig.command("check", "--exclude", "crads").expect(1)).contains("crads names no table");
            rig.catchUp("--exclude", "cards,tmp_*");
            assertThat(rig.events().toString()).doesNotContain("secret");
            rig.catchUp("--exclude", "tmp_*");
            assertThat(rig.events().toString()).contains("secret");
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void aQueryThatIsLoggedAsTextSelectsAHiddenColumn() {
        try (Rig rig = Rig.toJson(Flavor.MARIADB)) {
            rig.sql(TABLES);
            rig.catchUp("--exclude-columns", "cards.pan");
            rig.sql("SET binlog_format = MIXED; CREATE TABLE report SELECT id, pan AS number FROM cards");
            assertThat(rig.refusal("--exclude-columns", "cards.pan")).contains(rig.named("@DB@.report.number"));
            rig.catchUp("--exclude-columns", "cards.pan,report.number");
            assertThat(rig.events().toString()).contains("report").doesNotContain("secret");
        }
    }
}
