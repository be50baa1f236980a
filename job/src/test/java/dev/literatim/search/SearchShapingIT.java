package dev.literatim.search;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.literatim.Matrix;
import dev.literatim.Rig;
import dev.literatim.testbed.SearchServer;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SearchShapingIT {
    private static void after(Search search, String sql, String... given) {
        Rig rig = search.rig;
        String[] options = Stream.of(given).map(rig::named).toArray(String[]::new);
        rig.sql(sql);
        rig.catchUp(options);
        rig.command("verify", List.of(options)).expect(0);
    }

    private static List<String> rows(Search search, String... fields) {
        return search.documents("t").values().stream()
                .map(document -> Stream.of(fields)
                        .map(field -> field.equals("_deleted_at")
                                ? document.hasNonNull(field) ? "gone" : "live"
                                : document.path(field).asText("-"))
                        .collect(Collectors.joining(" "))
                        .replace(search.rig.database + ".", ""))
                .sorted()
                .toList();
    }

    @ParameterizedTest
    @EnumSource
    void eachOperationTouchesOnlyItsShard(SearchServer.Kind kind) {
        assumeTrue(Matrix.IS_FULL || kind == SearchServer.Kind.OPENSEARCH, "It runs under bin/test --full.");
        String[] merge = {"--merge", "t_?=@DB@.t", "--add-column", "t_?.region=constant:eu"};
        try (Search search = new Search(kind)) {
            after(search, """
                CREATE TABLE t_1 (id INT PRIMARY KEY, v INT, x INT); CREATE TABLE t_2 LIKE t_1; CREATE TABLE t_3 LIKE t_1;
                INSERT t_1 VALUES (1, 1, 0), (2, 2, 0); INSERT t_2 VALUES (1, 3, 0); INSERT t_3 VALUES (1, 4, 0)""", merge);
            after(
                    search,
                    "TRUNCATE t_2; INSERT t_2 VALUES (2, 5, 0); DROP TABLE t_3; ALTER TABLE t_1 ADD w INT DEFAULT 7, DROP x; DELETE FROM t_1 WHERE id = 2",
                    merge);
            assertThat(rows(search, "_shard", "v", "w", "x", "region")).containsExactly("t_1 1 7 - eu", "t_2 5 - 0 eu");

            after(
                    search,
                    "ALTER TABLE t_1 MODIFY v VARCHAR(9); ALTER TABLE t_2 MODIFY v VARCHAR(9), DROP x; UPDATE t_2 SET v = 'five'",
                    merge);
            assertThat(rows(search, "_shard", "v", "x", "v_kept_1")).containsExactly("t_1 1 - -", "t_2 five - -");
        }
    }

    @Test
    void deletedDocumentsOutliveANewCopyAndALaterMaskReachesThem() {
        try (Search search = new Search()) {
            after(
                    search,
                    "CREATE TABLE t (id INT PRIMARY KEY, v INT, mail TEXT); INSERT t VALUES (1, 1, 'a'), (2, 2, 'b'), (3, 3, 'c')",
                    "--soft-delete",
                    "t");
            after(
                    search,
                    "DELETE FROM t WHERE id < 3; INSERT t VALUES (2, 22, 'd'); ALTER TABLE t MODIFY v TEXT; DELETE FROM t WHERE id = 3",
                    "--soft-delete",
                    "t");
            assertThat(rows(search, "id", "v", "v_kept_1", "mail", "_deleted_at"))
                    .containsExactly("1 - 1 a gone", "2 22 - d live", "3 - 3 c gone");

            after(search, "TRUNCATE t", "--soft-delete", "t", "--exclude-columns", "t.mail");
            assertThat(rows(search, "id", "mail", "_deleted_at")).containsExactly("1 - gone", "2 - gone", "3 - gone");
            assertThat(search.rig.refusal("--exclude-columns", "t.mail")).contains("Give the option again");
        }
    }
}
