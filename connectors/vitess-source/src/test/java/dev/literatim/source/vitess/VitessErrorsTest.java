package dev.literatim.source.vitess;

import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.config.Endpoint;
import dev.literatim.config.Password;
import dev.literatim.schema.RetriableException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class VitessErrorsTest {
    private static final Endpoint SERVER = new VitessConnector().parse("vitess://u@127.0.0.1:1/k", Password.NONE);

    @Test
    void keysThatVitessQuotesAreLeftOut() {
        String said =
                "from shard GTID table_p_ks:{lastpk:{rows:{values:\"al\\\"ice\"}}}: gone (errno 1146) during query: select id from t where id > 'alice'";

        assertThat(VitessErrors.of(SERVER, io.grpc.Status.UNKNOWN.withDescription(said))
                        .getMessage())
                .contains("errno 1146")
                .doesNotContain("ice");
    }

    @ParameterizedTest
    @CsvSource({
        "UNKNOWN, vstream ended unexpectedly on tablet zone1-0000000100 in k/0",
        "UNKNOWN, stream timeout",
        "NOT_FOUND, failed to get tablet connection: tablet: uid:100 is either down or nonexistent",
        "UNKNOWN, stream (at source tablet) error @ a:1-5: Server shutdown in progress (errno 1053) (sqlstate 08S01)",
        "UNKNOWN, Lock wait timeout exceeded (errno 1205) (sqlstate HY000) during query: lock tables t read"
    })
    void aTabletsRestartIsAnOutage(io.grpc.Status.Code code, String said) {
        assertThat(VitessErrors.of(SERVER, code.toStatus().withDescription(said)))
                .isInstanceOf(RetriableException.class);
    }

    @Test
    void planetScaleGetsItsAliasUnlessCellsAreNamed() {
        VitessSource unnamed =
                new VitessSource(VitessSource.TabletType.REPLICA, VitessSource.ShardKeys.CHECK, List.of());

        assertThat(unnamed.cellsAt("aws.connect.psdb.cloud")).containsExactly("planetscale_operator_default");
        assertThat(unnamed.cellsAt("vtgate1")).isEmpty();
        assertThat(new VitessSource(unnamed.tablets(), unnamed.keys(), List.of("a")).cellsAt("aws.connect.psdb.cloud"))
                .containsExactly("a");
    }
}
