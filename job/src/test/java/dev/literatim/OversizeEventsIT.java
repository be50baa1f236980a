package dev.literatim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.testbed.Flavor;
import org.junit.jupiter.api.Test;

/** Events during which the follower would wait for a permit that it holds itself, unless it gave that back in time. */
class OversizeEventsIT {
    /** One row of 23 MB, which is still oversize when compressed. */
    private static final String ROW =
            "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 600) SELECT 1 AS id, GROUP_CONCAT(SHA2(a.i * 1000 + b.i, 256) SEPARATOR '') AS v FROM n a, n b";

    @Test
    void aCompressedTransactionAndATableFilledByAQueryArriveWhole() {
        try (Rig rig = Rig.into(Flavor.POSTGRES)) {
            rig.sql("CREATE TABLE t (id INT PRIMARY KEY, v LONGTEXT)");
            rig.catchUp();
            rig.sql(
                    "SET group_concat_max_len = 30000000; /*!80020 SET binlog_transaction_compression = ON */; INSERT INTO t "
                            + ROW
                            + "; /*!80020 SET binlog_transaction_compression = OFF */; CREATE TABLE u (id INT PRIMARY KEY, v LONGTEXT) SELECT * FROM t");
            rig.catchUpAndCompare();
            assertThat(rig.copy("SELECT LENGTH(v) FROM @DB@.u")).containsExactly("23040000");
        }
    }
}
