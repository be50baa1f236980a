package dev.literatim.serve;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.literatim.schema.Refusal;
import dev.literatim.watch.History;
import dev.literatim.watch.Problem;
import dev.literatim.watch.Report;
import dev.literatim.watch.Reports;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StatusServerTest {
    private volatile Report report = Reports.with();
    private final StatusServer server =
            new StatusServer(ListenAddress.parse("0"), List.of("Status.example"), () -> report, new History());

    @AfterEach
    void stop() {
        server.close();
    }

    private String ask(String request, String... headers) throws IOException {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), server.port())) {
            socket.getOutputStream()
                    .write((request + " HTTP/1.0\r\n"
                                    + Stream.of(headers)
                                            .map(header -> header + "\r\n")
                                            .collect(Collectors.joining()) + "\r\n")
                            .getBytes(UTF_8));
            return new String(socket.getInputStream().readAllBytes(), UTF_8);
        }
    }

    @Test
    void aPortAloneIsOneOfLoopback() {
        assertThat(ListenAddress.parse("9400")).isEqualTo(new ListenAddress("127.0.0.1", 9400));
        assertThat(ListenAddress.parse("[::1]:9400")).isEqualTo(new ListenAddress("[::1]", 9400));
    }

    @ParameterizedTest
    @CsvSource({
        "localhost:1, 200",
        "127.0.0.1, 200",
        "'[::1]:9400', 200",
        "status.EXAMPLE.:443, 200",
        "rebound.example, 403",
        "127.0.0.1.rebound.example:9400, 403",
        "localhost.rebound.example, 403"
    })
    void onlyAddressesAndKnownNamesAreAnswered(String host, int status) throws IOException {
        String answer = ask("GET /status.json", "Host: " + host, "X-Forwarded-Host: localhost");
        assertThat(answer).startsWith("HTTP/1.1 " + status);
        assertThat(answer.contains("\"pipeline\":\"shop\"")).isEqualTo(status == 200);
    }

    @Test
    void healthGivesEachReasonOnALineAsPlainText() throws IOException {
        assertThat(ask("GET /health")).startsWith("HTTP/1.1 200").endsWith("\r\n\r\nok\n");
        report = Reports.with(
                new Problem(Problem.Kind.SET_ASIDE, "<b>\nRemedy."), new Problem(Problem.Kind.LAG, "Late."));
        assertThat(ask("GET /health"))
                .startsWith("HTTP/1.1 503")
                .contains("text/plain", "nosniff")
                .endsWith("set_aside: <b> Remedy.\nlag: Late.\n");
        assertThat(ask("HEAD /health")).startsWith("HTTP/1.1 503").endsWith("\r\n\r\n");
    }

    @Test
    void itOnlyReadsAndHasNoOtherFiles() throws IOException {
        assertThat(ask("POST /health")).startsWith("HTTP/1.1 405");
        assertThat(ask("GET /Routes.class")).startsWith("HTTP/1.1 404");
    }

    @Test
    void thePageNeedsOnlyThisServer() throws IOException {
        String page = ask("GET /");
        assertThat(page).contains("default-src 'none'");
        assertThat(Pattern.compile("(?:src|href)=\"(?!data:)([^\"]*)")
                        .matcher(page)
                        .results())
                .hasSizeGreaterThan(4)
                .allSatisfy(link -> assertThat(ask("GET /" + link.group(1))).startsWith("HTTP/1.1 200"));
        assertThat(ask("GET /uplot.js", "Accept-Encoding: gzip")).contains("Content-Encoding: gzip");
    }

    @Test
    void aPortInUseIsRefusedWithTheRemedy() {
        assertThatThrownBy(() -> new StatusServer(
                                ListenAddress.parse("" + server.port()), List.of(), () -> report, new History())
                        .close())
                .isInstanceOf(Refusal.class)
                .hasMessageContainingAll("Cannot listen on 127.0.0.1:" + server.port(), "Give --serve a free port");
    }
}
