package dev.literatim.search;

import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.Matrix;
import dev.literatim.Rig;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag(Matrix.FULL)
class SearchSetAsideIT {
    private static final String[] ASIDE = {"--on-bad-table", "set-aside"};

    @Test
    void aRejectedDocumentATakenAliasAndAMissingKeyCostOnlyTheirTables() {
        try (Search search = new Search()) {
            Rig rig = search.rig;
            rig.sql("""
                    CREATE TABLE good (id INT PRIMARY KEY); CREATE TABLE keyless (v INT); CREATE TABLE taken LIKE good; CREATE TABLE old LIKE good;
                    CREATE TABLE wordy (id VARCHAR(700) PRIMARY KEY); INSERT INTO good VALUES (1); INSERT INTO taken VALUES (1); INSERT INTO old VALUES (1)""");
            search.send("PUT", "/@DB@.taken", "{}");
            search.send("PUT", "/@DB@.renamed", "{}");
            assertThat(rig.refusal(ASIDE)).contains("keyless is set aside", "taken is set aside");
            String index =
                    search.send("GET", "/@DB@.wordy/_alias", "").fieldNames().next();
            search.send(
                    "PUT",
                    "/" + index + "/_mapping",
                    "{\"dynamic\":\"strict\",\"properties\":{\"n\":{\"type\":\"byte\"}}}");
            rig.sql(
                    "ALTER TABLE wordy ADD n INT; INSERT INTO wordy VALUES ('a', 1000); RENAME TABLE old TO renamed; INSERT INTO good VALUES (2)");

            assertThat(rig.refusal(ASIDE))
                    .contains("wordy is set aside", "renamed is set aside")
                    .doesNotContain("good is set aside");
            assertThat(search.documents("good")).hasSize(2);

            search.send("DELETE", "/@DB@.taken", "");
            search.send("DELETE", "/@DB@.renamed", "");
            rig.sql("ALTER TABLE keyless ADD PRIMARY KEY (v)");
            rig.command("recopy", "keyless", "taken", "wordy", "renamed").expect(0);
            rig.catchUp(ASIDE);
            rig.command("verify").expect(0);
        }
    }

    @Test
    void documentsAreSetAsideWithTheRowsThatTheyHold() {
        try (Search search = new Search()) {
            Rig rig = search.rig;
            String[] options = {"--on-bad-table", "set-aside", "--nest", "orders.lines=items(id) by orders"};
            rig.sql("""
                    CREATE TABLE good (id INT PRIMARY KEY); CREATE TABLE orders LIKE good; CREATE TABLE items (id INT PRIMARY KEY, orders INT);
                    INSERT INTO orders VALUES (1); INSERT INTO items VALUES (1, 1)""");
            rig.catchUp(options);
            rig.sql(
                    "SET sql_log_bin = 0; ALTER TABLE items ADD v INT; SET sql_log_bin = 1; INSERT INTO items VALUES (2, 1, 1); INSERT INTO good VALUES (1)");

            assertThat(rig.refusal(options)).contains("items is set aside", "orders is set aside");
            assertThat(search.documents("good")).hasSize(1);
            assertThat(search.documents("orders").get("1").get("lines")).hasSize(1);
            assertThat(rig.command("recopy", "orders").expect(1)).contains("cannot come back without");

            rig.command("recopy", "items").expect(0);
            rig.catchUp(options);
            assertThat(search.documents("orders").get("1").get("lines")).hasSize(2);
        }
    }
}
