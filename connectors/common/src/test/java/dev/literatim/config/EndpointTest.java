package dev.literatim.config;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class EndpointTest {
    private static Endpoint at(String hostAndQuery) {
        return Endpoint.parse("--source", "mysql://user@" + hostAndQuery, 3306, Password.NONE);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "localhost",
                "LocalHost",
                "127.0.0.1",
                "127.255.0.9",
                "[::1]",
                "[0:0:0:0:0:0:0:1]",
                "[::FFFF:127.0.0.1]"
            })
    void loopbackNeedsNoTls(String host) {
        assertThat(at(host).tls().mode()).isEqualTo(Tls.Mode.DISABLED);
        assertThat(at(host + "?ssl-ca=f").tls().mode()).isEqualTo(Tls.Mode.VERIFY_CA);
        assertThat(at(host + "?ssl-mode=preferred").withoutTls().trustsPlainText())
                .isTrue();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "db1",
                "127.0.0.1.example.com",
                "localhost.example.com",
                "127.0.0.256",
                "128.0.0.1",
                "[::11]",
                "[1::1]",
                "[::1:0]"
            })
    void anyOtherHostIsVerified(String host) {
        assertThat(at(host).tls().mode()).isEqualTo(Tls.Mode.VERIFY_IDENTITY);
        assertThat(at(host + "?ssl-ca=f").tls().mode()).isEqualTo(Tls.Mode.VERIFY_LISTED_NAMES);
        assertThat(at(host + "?ssl-mode=preferred").withoutTls().trustsPlainText())
                .isFalse();
        assertThat(at(host + "?ssl-mode=disabled").trustsPlainText()).isTrue();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
    mysql://u:p@ss:w/o?rd@h:1/d?ssl-mode=required | mysql://u@h:1/d?ssl-mode=required
    jdbc:mysql://h/d?user=u&Pass_Word=p&ssl-ca=f  | jdbc:mysql://h/d?user=u&ssl-ca=f
    mysql://u:p@[::1]?password=q                  | mysql://u@[::1]
    mysql://u@h:1/d                               | mysql://u@h:1/d
    """)
    void aUrlCanBeShownWithoutItsPassword(String url, String shown) {
        assertThat(Endpoint.withoutPassword(url)).isEqualTo(shown);
    }
}
