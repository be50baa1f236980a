package dev.literatim.source.vitess;

import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.config.Endpoint;
import dev.literatim.config.SourceUrl;
import dev.literatim.config.Vitess;
import java.util.List;
import org.junit.jupiter.api.Test;

class VitessErrorsTest {
    private static final Endpoint SERVER = SourceUrl.parseVitess("vitess://u@127.0.0.1:1/k", "");

    @Test
    void keysThatVitessQuotesAreLeftOut() {
        String said =
                "from shard GTID table_p_ks:{lastpk:{rows:{values:\"al\\\"ice\"}}}: gone (errno 1146) during query: select id from t where id > 'alice'";

        assertThat(VitessErrors.of(SERVER, io.grpc.Status.UNKNOWN.withDescription(said))
                        .getMessage())
                .contains("errno 1146")
                .doesNotContain("ice");
    }

    @Test
    void planetScaleGetsItsAliasUnlessCellsAreNamed() {
        Vitess unnamed = new Vitess(Vitess.TabletType.REPLICA, Vitess.ShardKeys.CHECK, List.of());

        assertThat(unnamed.cellsAt("aws.connect.psdb.cloud")).containsExactly("planetscale_operator_default");
        assertThat(unnamed.cellsAt("vtgate1")).isEmpty();
        assertThat(new Vitess(unnamed.tablets(), unnamed.keys(), List.of("a")).cellsAt("aws.connect.psdb.cloud"))
                .containsExactly("a");
    }
}
