package dev.literatim.search;

import static dev.literatim.search.Search.T;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.literatim.Job;
import dev.literatim.Matrix;
import dev.literatim.OnlyInFull;
import dev.literatim.Rig;
import dev.literatim.Servers;
import dev.literatim.ValueCases;
import dev.literatim.Writers;
import dev.literatim.testbed.Commands;
import dev.literatim.testbed.Flavor;
import dev.literatim.testbed.SearchServer;
import dev.literatim.testbed.Sql;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class DocumentsIT {
    @ParameterizedTest
    @EnumSource
    void valuesAreExactAndCanBeSearched(SearchServer.Kind kind) {
        try (Search search = new Search(kind)) {
            String row =
                    ", 18446744073709551615, 12345678901234567890.0123456789, 'b', 'x,z', '2024-02-29 01:02:03.000004', '0000-00-00', '{\"a\": %s, \"\": [1, {\"b.c\": 2}]}', 'Hello wörld', X'00ff')";
            search.rig.sql(
                    "CREATE TABLE Mixed (id INT PRIMARY KEY, u BIGINT UNSIGNED, d DECIMAL(30,10), e ENUM('a','b'), s SET('x','y','z'), at DATETIME(6), z DATE, j JSON, t TEXT, b BLOB); SET sql_mode = ''; INSERT INTO Mixed VALUES (1"
                            + row.formatted("1"));
            search.rig.catchUp();
            search.rig.sql("SET sql_mode = ''; INSERT INTO Mixed VALUES (2" + row.formatted("{\"deep\": true}"));
            search.rig.catchUp();

            String document =
                    "{\"id\":%d,\"u\":18446744073709551615,\"d\":12345678901234567890.0123456789,\"e\":\"b\",\"s\":[\"x\",\"z\"],\"at\":\"2024-02-29T01:02:03.000004\",\"z\":\"0000-00-00\",\"j\":{\"\":[1,{\"b.c\":2}],\"a\":%s},\"t\":\"Hello wörld\",\"b\":\"AP8=\"}";
            assertThat(search.documents("mixed").values())
                    .map(JsonNode::toString)
                    .containsExactly(document.formatted(1, "1"), document.formatted(2, "{\"deep\":true}"));
            for (String query : List.of(
                    "{\"term\":{\"u\":\"18446744073709551615\"}}",
                    "{\"term\":{\"s\":\"z\"}}",
                    "{\"term\":{\"e\":\"b\"}}",
                    "{\"match\":{\"t\":\"hello\"}}",
                    "{\"range\":{\"at\":{\"gt\":\"2024-02-28\"}}}")) {
                assertThat(search.find("mixed", "{\"query\":" + query + "}"))
                        .as(query)
                        .hasSize(2);
            }
            JsonNode fields = search.send("GET", "/@DB@.mixed/_mapping", "").findValue("properties");
            assertThat(fields.at("/u/type").asText())
                    .isEqualTo(kind == SearchServer.Kind.OPENSEARCH ? "unsigned_long" : "keyword");
            assertThat(fields.get("j").has("properties")).isFalse();
            search.rig.command("verify").expect(0);
        }
    }

    @ParameterizedTest
    @EnumSource
    @OnlyInFull("ELASTICSEARCH")
    void everyValueIsTheSameByCopyAndByLog(SearchServer.Kind kind) throws IOException {
        try (Search search = new Search(kind)) {
            ValueCases cases = new ValueCases(search.rig);
            cases.each((database, one) -> one.prepare(search.rig.source, database));
            String[] include = {"--include", search.rig.database + "_*.*", "--exclude", "*.doc"};
            search.rig.catchUp(include);
            cases.each((database, one) -> one.log(search.rig.source, database));
            search.rig.catchUp(include);

            assertThat(search.rig
                            .command("verify", List.of(include), "--json")
                            .json(0)
                            .get("rows")
                            .asLong())
                    .isGreaterThan(100);
        }
    }

    @Test
    void aDocumentSaysWhichNullIsJson() {
        try (Search search = new Search()) {
            search.rig.sql(
                    "CREATE TABLE t (id INT PRIMARY KEY, j JSON, n INT); INSERT INTO t VALUES (1, 'null', 0), (2, NULL, 0), (3, 'null', 0)");
            search.rig.catchUp();
            search.rig.sql(
                    "SET binlog_row_image = MINIMAL; UPDATE t SET j = NULL WHERE id = 1; UPDATE t SET j = 'null' WHERE id = 2; UPDATE t SET n = 1");
            search.rig.catchUp();

            assertThat(search.documents("t").values())
                    .map(document -> document.path("j__json_null").toString())
                    .containsExactly("", "true", "true");
            search.rig.command("verify").expect(0);
            search.rig.sql("SET sql_log_bin = 0; UPDATE t SET j = NULL WHERE id = 3");
            assertThat(search.rig.command("verify").expect(1)).contains("JSON null");
        }
    }

    @ParameterizedTest
    @EnumSource
    @Tag(Matrix.FULL)
    void columnsWithDotsAndUnderscoresAreFoundByCascadesAndAliases(SearchServer.Kind kind) {
        try (Search search = new Search(kind)) {
            search.rig.sql("""
                    CREATE TABLE p (`_key` INT PRIMARY KEY, `No.` VARCHAR(9) UNIQUE, `a.b` INT, `a.c` JSON, total_fields INT, `_id` INT, UNIQUE (`a.b`));
                    CREATE TABLE c (`c.id` INT PRIMARY KEY, `_p` INT, `Ref no.` VARCHAR(9), `p.a.b` INT,
                      FOREIGN KEY (`_p`) REFERENCES p (`_key`) ON DELETE CASCADE,
                      FOREIGN KEY (`Ref no.`) REFERENCES p (`No.`) ON DELETE CASCADE,
                      FOREIGN KEY (`p.a.b`) REFERENCES p (`a.b`) ON DELETE CASCADE);
                    INSERT INTO p SELECT n, n, n, '{".": 1, "_id": 2}', n, n FROM %s;
                    INSERT INTO c VALUES (1, 1, NULL, NULL), (2, NULL, '2', NULL), (3, NULL, NULL, 3), (4, 4, '4', 4)""".formatted(Sql.numbers(4)));
            assertThat(search.rig.command("check").expect(1)).contains("column _id", "--rename");
            assertThat(search.rig.refusal()).contains("column _id", "--rename");
            String[] options = {"--rename", "@DB@.p._id=old_id", "--nest", "p.children=c by p.a.b"};
            search.rig.catchUp(options);
            search.send(
                    "PUT", "/" + search.indexOf("c") + "/_alias/@DB@.some", "{\"filter\":{\"term\":{\"p.a.b\":4}}}");

            search.rig.sql("DELETE FROM p WHERE `_key` < 4");
            search.rig.catchUp(options);
            assertThat(search.documents("c")).containsOnlyKeys("4");
            search.rig.command("recopy", "c", List.of(options)).expect(0);
            search.rig.command("verify", List.of(options)).expect(0);
            assertThat(search.documents("some")).containsOnlyKeys("4");

            search.rig.sql("ALTER TABLE p ADD a INT");
            assertThat(search.rig.refusal(options)).contains("a.b", "--rename");
            search.rig
                    .command("run", "--until=caught-up", List.of(options), "--rename=@DB@.p.a=b")
                    .expect(0);
        }
    }

    @Test
    void noTwoKeysShareAnId() {
        try (Search search = new Search()) {
            search.rig.sql("""
                    CREATE TABLE pair (a VARCHAR(9), b VARCHAR(9), PRIMARY KEY (a, b)); INSERT INTO pair VALUES ('a,b', 'c'), ('a', 'b,c'), ('a","b', ''), ('', '');
                    CREATE TABLE bytes (k VARBINARY(9) PRIMARY KEY); INSERT INTO bytes VALUES (X'ff'), (X'fe'), (X'00'), ('');
                    CREATE TABLE text (k VARCHAR(700) PRIMARY KEY);
                    INSERT INTO text VALUES ('a/b "c" é'), (''), (CONCAT('sha256:', SHA2('', 256))), (CONCAT(REPEAT('x', 600), 1)), (CONCAT(REPEAT('x', 600), 2))""");
            search.rig.catchUp();

            assertThat(search.documents("pair")).hasSize(4).containsKey("[\"a\",\"b,c\"]");
            assertThat(search.documents("bytes")).hasSize(4);
            assertThat(search.documents("text")).hasSize(5).containsKey("a/b \"c\" é");
            search.rig.sql("DELETE FROM pair; DELETE FROM bytes; DELETE FROM text");
            search.rig.catchUp();
            assertThat(search.documents("*")).isEmpty();
        }
    }

    @ParameterizedTest
    @EnumSource
    void followsKeysAndDdl(SearchServer.Kind kind) {
        try (Search search = new Search(kind)) {
            Rig rig = search.rig;
            rig.fill(50);
            rig.catchUp();
            List<String> first = search.ownIndexes().stream()
                    .filter(index -> index.endsWith(".t"))
                    .toList();
            rig.sql(
                    "UPDATE t SET id = id + 100 WHERE id < 9; DELETE FROM t WHERE id = 20; SET binlog_row_image = MINIMAL; UPDATE t SET id = 500 WHERE id = 21; UPDATE t SET v = 'p' WHERE id IN (22, 500); ALTER TABLE t ADD n INT; UPDATE t SET n = 7");
            rig.catchUp();
            search.assertHolds("t", "SELECT id, JSON_OBJECT('id', id, 'v', v, 'n', n) FROM t");
            assertThat(search.find("t", "{\"query\":{\"term\":{\"n\":7}}}")).hasSize(49);
            assertThat(search.ownIndexes()).containsAll(first);

            rig.sql("ALTER TABLE t DROP n, ADD c INT DEFAULT 3");
            rig.catchUp();
            search.assertHolds("t", "SELECT id, JSON_OBJECT('id', id, 'v', v, 'c', c) FROM t");
            assertThat(search.ownIndexes()).doesNotContainAnyElementsOf(first);

            rig.sql(
                    "CREATE TABLE u (id INT PRIMARY KEY, v TEXT); INSERT INTO u VALUES (1, 'u'); RENAME TABLE t TO old, u TO t; TRUNCATE old; INSERT INTO old VALUES (1, 'o', 2)");
            rig.catchUp();
            search.assertHolds("t", T);
            search.assertHolds("old", "SELECT id, JSON_OBJECT('id', id, 'v', v, 'c', c) FROM old");

            rig.sql("DROP TABLE old");
            rig.catchUp();
            assertThat(search.send("GET", "/@DB@.*/_alias", "")).hasSize(1);
            assertThat(search.ownIndexes()).hasSize(3);
        }
    }

    @Test
    void refusesATableWithoutAKeyAndAnIndexThatIsNotItsOwn() {
        try (Search search = new Search()) {
            search.rig.fill(3);
            search.rig.sql("CREATE TABLE loose (v INT)");
            assertThat(search.rig.command("check").expect(1)).contains("loose has no primary key");
            assertThat(search.rig.refusal()).contains("loose has no primary key", "--exclude");

            search.send("PUT", "/@DB@.t/_doc/x", "{}");
            assertThat(search.rig.refusal("--exclude", "loose")).contains("did not create", "--overwrite");
            search.rig.catchUp("--exclude", "loose", "--overwrite");
            search.assertHolds("t", T);
        }
    }

    @Test
    void aRejectedDocumentStopsTheJobUntilTheMappingIsMended() {
        try (Search search = new Search()) {
            search.rig.sql("CREATE TABLE t (id INT PRIMARY KEY, v TEXT); INSERT INTO t VALUES (1, '5')");
            Path file = Commands.write(
                    search.rig.folder.resolve("t.json"),
                    "\uFEFF{\"mappings\": {\"properties\": {\"v\": {\"type\": \"integer\"}}}}\r\n");
            search.rig.catchUp("--index-mapping", "t=" + file);
            assertThat(search.find("t", "{\"query\":{\"range\":{\"v\":{\"lt\":10}}}}"))
                    .hasSize(1);

            search.rig.sql("INSERT INTO t VALUES (42, 'five')");
            assertThat(search.rig.refusal("--index-mapping", "t=" + file))
                    .contains("document '42' of " + search.rig.database + ".t", "failed to parse field [v]");
            search.rig.catchUp();
            search.assertHolds("t", T);
        }
    }

    @Test
    void verifyNamesAndRepairsDifferencesUnderWrites() {
        try (Search search = new Search()) {
            Rig rig = search.rig;
            rig.fill(2000);
            Job job = rig.start();
            job.await("it is copied", () -> search.holds("t", T));
            try (Writers unused = new Writers(
                    rig,
                    2,
                    Servers.SEED,
                    random -> "UPDATE t SET v = '%d' WHERE id = %d"
                            .formatted(random.nextInt(), 100 + random.nextInt(100)))) {
                rig.command("verify").expect(0);
                search.send("PUT", "/@DB@.t/_doc/1", "{\"id\":1,\"v\":\"spoiled\"}");
                search.send("DELETE", "/@DB@.t/_doc/2", "");
                search.send("PUT", "/@DB@.t/_doc/0", "{\"id\":0}");
                assertThat(rig.command("verify").expect(1))
                        .contains(
                                "(id = 1): v is",
                                "\"spoiled\" in the target",
                                "(id = 2): missing",
                                "(id = 0): only in the target");
                assertThat(rig.command("verify", "--repair").expect(0)).contains("repaired");
            }
            job.await("it is equal", () -> search.holds("t", T));
        }
    }

    @ParameterizedTest
    @EnumSource
    @OnlyInFull("ELASTICSEARCH")
    void theUsersAliasesAndSettingsOutliveANewIndex(SearchServer.Kind kind) {
        try (Search search = new Search(kind)) {
            search.rig.sql("CREATE TABLE t (id INT PRIMARY KEY, n INT); INSERT INTO t VALUES (1, 1), (2, 2)");
            search.rig.catchUp();
            String index = search.send("GET", "/@DB@.t/_alias", "").fieldNames().next();
            search.send(
                    "PUT",
                    "/" + index + "/_alias/@DB@.open",
                    "{\"filter\":{\"bool\":{\"must_not\":{\"term\":{\"n\":2}}}}}");
            search.send("PUT", "/@DB@.t/_settings", "{\"max_result_window\":54321}");
            search.rig.sql("TRUNCATE t; INSERT INTO t VALUES (3, 1), (4, 2); ALTER TABLE t MODIFY n TINYINT");
            search.rig.catchUp();
            assertThat(search.documents("open")).containsOnlyKeys("3");
            assertThat(search.send("GET", "/@DB@.t/_settings", "")
                            .findValue("max_result_window")
                            .asInt())
                    .isEqualTo(54321);

            search.rig.sql("ALTER TABLE t CHANGE n m INT");
            assertThat(search.rig.refusal()).contains(search.rig.named("@DB@.open filters by the field n"));
            search.send("DELETE", "/*/_alias/@DB@.open", "");
            search.rig.catchUp();
            assertThat(search.find("t", "{\"query\":{\"term\":{\"m\":2}}}")).containsOnlyKeys("4");
        }
    }

    @Test
    void cascadesComeFromVersionedParentsAndLoseTheSpacesThatACharDrops() {
        try (Search search = new Search(Search.shared(SearchServer.Kind.OPENSEARCH), Rig.toJson(Flavor.MARIADB))) {
            search.rig.sql("""
            CREATE TABLE zone (code VARCHAR(6) PRIMARY KEY) WITH SYSTEM VERSIONING;
            CREATE TABLE gate (id INT PRIMARY KEY, zone CHAR(6), FOREIGN KEY (zone) REFERENCES zone (code) ON UPDATE CASCADE ON DELETE CASCADE);
            INSERT INTO zone VALUES ('n'), ('s'), ('w'); INSERT INTO gate VALUES (1, 'n'), (2, 's'), (3, 'w')""");
            search.rig.catchUp();
            search.rig.sql("UPDATE zone SET code = 'ne ' WHERE code = 'n'; DELETE FROM zone WHERE code = 's'");

            assertThat(search.rig.catchUp()).doesNotContain("again");
            search.assertHolds("gate", "SELECT id, JSON_OBJECT('id', id, 'zone', zone) FROM gate");
        }
    }
}
