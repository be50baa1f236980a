package dev.literatim.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.Matrix;
import dev.literatim.Rig;
import dev.literatim.filter.Filters;
import dev.literatim.testbed.Sql;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Every target holds just the rows that pass, through a copy, updates across the filter, cascades and partial images.
 */
class FilteredTargetsIT {
    private static final Filters FILTERS = new Filters(Map.of("c", "region IN ('eu', 'uk') AND (p IS NULL OR p < 8)"));

    private static final String TABLES = """
            CREATE TABLE p (id INT PRIMARY KEY);
            CREATE TABLE c (id INT PRIMARY KEY, p INT, region VARCHAR(9), v INT,
                FOREIGN KEY (p) REFERENCES p (id) ON DELETE CASCADE ON UPDATE CASCADE);
            CREATE TABLE g (id INT PRIMARY KEY, c INT, FOREIGN KEY (c) REFERENCES c (id) ON DELETE CASCADE ON UPDATE CASCADE);
            INSERT INTO p SELECT n FROM %s;
            INSERT INTO c SELECT n, 1 + n %% 10, ELT(1 + n %% 3, 'EU', 'us', NULL), n FROM %s;
            INSERT INTO g SELECT id, id FROM c""".formatted(Sql.numbers(10), Sql.numbers(90));

    private static final String CHANGES = """
            UPDATE c SET region = 'Ük' WHERE id BETWEEN 1 AND 9; UPDATE c SET region = 'us' WHERE id BETWEEN 10 AND 19;
            UPDATE c SET v = -v WHERE id BETWEEN 20 AND 29; DELETE FROM c WHERE id BETWEEN 30 AND 39;
            UPDATE c SET id = id + 100, region = IF(id % 2, 'eu', 'us') WHERE id BETWEEN 40 AND 49;
            INSERT INTO c VALUES (91, NULL, 'eu', 0), (92, 1, 'ch', 0);
            DELETE FROM p WHERE id = 2; UPDATE p SET id = 30 WHERE id = 3; UPDATE p SET id = 0 WHERE id = 9;
            SET binlog_row_image = MINIMAL;
            UPDATE c SET region = 'uk' WHERE id BETWEEN 50 AND 59; UPDATE c SET region = NULL WHERE id BETWEEN 60 AND 69;
            UPDATE c SET v = 0 WHERE id BETWEEN 70 AND 79; DELETE FROM c WHERE id BETWEEN 80 AND 85""";

    @ParameterizedTest
    @EnumSource(names = {"POSTGRES", "JSON"})
    void holdsTheRowsThatPass(TargetKind kind) {
        try (Adapter target = kind.open()) {
            Rig rig = target.rig();
            rig.sql(TABLES);
            rig.catchUp(FILTERS.options());
            rig.sql(CHANGES);

            assertThat(rig.catchUp(FILTERS.options())).doesNotContain("again");
            if (kind != TargetKind.JSON && kind != TargetKind.KAFKA) {
                assertThat(rig.command("verify", List.of(FILTERS.options())).expect(0))
                        .contains("every value is equal");
            }
            FILTERS.prune(rig);
            assertThat(target.read().rows())
                    .isEqualTo(Tables.in(rig.source, rig.database).rows());
        }
    }

    @ParameterizedTest
    @EnumSource(
            names = {"POSTGRES", "JSON"},
            mode = EnumSource.Mode.EXCLUDE)
    @Tag(Matrix.FULL)
    void soDoesEveryOtherTarget(TargetKind kind) {
        holdsTheRowsThatPass(kind);
    }

    @ParameterizedTest
    @EnumSource
    @Tag(Matrix.FULL)
    void anotherFilterReplacesTheRows(TargetKind kind) {
        Filters other = new Filters(Map.of("c", "v > 45"));
        try (Adapter target = kind.open()) {
            Rig rig = target.rig();
            rig.sql(TABLES);
            rig.catchUp(FILTERS.options());
            rig.sql(CHANGES);

            assertThat(rig.catchUp(other.options())).contains(".c again");
            other.prune(rig);
            assertThat(target.read().rows())
                    .isEqualTo(Tables.in(rig.source, rig.database).rows());
        }
    }
}
