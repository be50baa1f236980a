package dev.literatim.sink.search;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.literatim.config.Password;
import dev.literatim.config.Tls;
import dev.literatim.config.UsageError;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClusterTest {
    @Test
    void everyHostHasTheAccountAndOnlyHostsAreSplit() {
        Cluster cluster =
                Cluster.parse("opensearch://me:a,b@c/d@one,[::1]:9201,two:443/?ssl-ca=x,y.pem", Password.NONE, "", "");

        assertThat(cluster).hasToString("one:9200,[::1]:9201,two:443");
        assertThat(cluster.hosts()).map(host -> host.password().read()).containsOnly("a,b@c/d");
        assertThat(cluster.tls().authority()).isEqualTo("x,y.pem");
    }

    @Test
    void aHostOnLoopbackDoesNotTurnTlsOffForTheOthers() {
        assertThat(Cluster.parse("opensearch://localhost,remote", Password.NONE, "", "")
                        .tls()
                        .mode())
                .isEqualTo(Tls.Mode.VERIFY_IDENTITY);
    }

    @Test
    void anAwsDomainIsOnThePortOfHttps() {
        assertThat(Cluster.parse("opensearch://domain", Password.NONE, "", "eu-west-1"))
                .hasToString("domain:443");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "opensearch://one,,two      | ''        | is not of the form",
                "opensearch:/one            | ''        | is not of the form",
                "opensearch://one,two       | eu-west-1 | one endpoint",
                "opensearch://me:s3cr@one   | eu-west-1 | no user"
            })
    void refuses(String url, String region, String words) {
        assertThatThrownBy(() -> Cluster.parse(url, Password.NONE, "", region))
                .isInstanceOf(UsageError.class)
                .hasMessageContaining(words)
                .hasMessageNotContaining("s3cr");
    }
}
