package dev.literatim.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.Matrix;
import dev.literatim.Rig;
import dev.literatim.testbed.Commands;
import dev.literatim.testbed.Flavor;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A reader passes over files by their bounds and partitions, and must still find every row that a whole scan has. */
@Tag(Matrix.FULL)
class FilteredReadsIT {
    /** Compares each column with each of its values, and prints the comparisons that lose or gain a row. */
    private static final String COMPARISONS = """
            import operator, sys
            from pyiceberg import expressions as e
            from pyiceberg.catalog import load_catalog
            table = load_catalog("literatim", uri="sqlite:///" + sys.argv[1]).load_table(sys.argv[2])
            rows = table.scan().to_arrow().to_pylist()
            def check(condition, wanted):
                found = table.scan(row_filter=condition, selected_fields=("id",)).to_arrow()["id"].to_pylist()
                if sorted(found) != sorted(row["id"] for row in wanted):
                    print("row", repr(condition)[:200], found)
            for column in rows[0]:
                held = [row for row in rows if row[column] is not None]
                check(e.IsNull(column), [row for row in rows if row[column] is None])
                for value in {row[column] for row in held}:
                    for kind, holds in (e.LessThanOrEqual, operator.le), (e.GreaterThanOrEqual, operator.ge):
                        check(kind(column, value), [row for row in held if holds(row[column], value)])
            print("row", len(rows))
            """;

    @ParameterizedTest
    @ValueSource(
            strings = {
                "bucket(2, id)",
                "day, at, f, s, b, wide",
                "month(day), hour(at), truncate(2, s), bucket(3, wide), truncate(10, n)"
            })
    void pyicebergFindsEachRowByEachOfItsValues(String partitions) {
        try (LakeFolder lake = new LakeFolder(Rig.toJson(Flavor.MYSQL84))) {
            for (String sql : List.of(
                    """
                    CREATE TABLE t (id INT PRIMARY KEY, n INT, f FLOAT, d DOUBLE, money DECIMAL(6,2), wide DECIMAL(38,5), u BIGINT UNSIGNED, day DATE, at DATETIME(6), s TEXT CHARSET utf8mb4, b BLOB);
                    INSERT t VALUES
                      (1, -7, -0e0, -0e0, -0.01, -1e30, ~0, '1969-12-31', '1969-12-31 23:59:59.999999', REPEAT('😀', 70), REPEAT(X'FF', 99)),
                      (2, 0, 0, 0, 9999.99, 0, 0, '1000-01-01', '1000-01-01', '', ''),
                      (3, 128, 0.5, 1e308, -1.28, 1.28, 1 << 63, '9999-12-30', '9999-12-30 23:59:59.999999', CONCAT(REPEAT('z', 63), 'éé'), CONCAT(X'7F', REPEAT(X'FF', 99)));
                    INSERT t (id) VALUES (4)""",
                    "INSERT t (id, n, d, s, b) VALUES (5, -1, -0e0, CONCAT('a', REPEAT(_utf8mb4 X'F48FBFBF', 30)), X'80'); UPDATE t SET n = 1 WHERE id = 2",
                    "ALTER TABLE t MODIFY money DECIMAL(20,2); INSERT t (id, n, money) VALUES (6, 1 << 30, 1e3)")) {
                lake.rig.sql(sql);
                lake.rig.catchUp("--partition", "t=" + partitions);
            }
            lake.rig.command("verify", "--partition", "t=" + partitions).expect(0);

            assertThat(OtherReaders.python(
                            COMPARISONS, Commands.of(lake.folder.resolve("catalog.db"), lake.rig.database + ".t")))
                    .containsExactly("6");
        }
    }
}
