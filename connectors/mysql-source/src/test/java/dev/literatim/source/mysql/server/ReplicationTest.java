package dev.literatim.source.mysql.server;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReplicationTest {
    @ParameterizedTest
    @CsvSource({"0, 500, false", "0, 900, true", "1, 500, true"})
    void aReplicaThatHasReceivedNoGtidsIsJudgedByOffsetUnlessItAsksForGtids(
            String autoPosition, String applied, boolean drained) {
        Map<String, String> status = Map.of(
                "Retrieved_Gtid_Set", "",
                "Executed_Gtid_Set", "",
                "Auto_Position", autoPosition,
                "Master_Log_File", "binlog.000007",
                "Relay_Master_Log_File", "binlog.000007",
                "Read_Master_Log_Pos", "900",
                "Exec_Master_Log_Pos", applied);

        assertThat(Replication.channel(status).drained()).isEqualTo(drained);
    }
}
