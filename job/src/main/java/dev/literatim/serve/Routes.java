package dev.literatim.serve;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.literatim.watch.History;
import dev.literatim.watch.Metrics;
import dev.literatim.watch.Report;
import dev.literatim.watch.ReportJson;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpMethod;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;

/** Answers the server's few paths. The page's files are fixed, and all that comes from a database travels as data. */
final class Routes extends Handler.Abstract {
    private static final String TEXT = "text/plain; charset=utf-8";
    private static final String JSON = "application/json";
    private static final String SCRIPT = "text/javascript; charset=utf-8";
    private static final String STYLE = "text/css; charset=utf-8";

    /** The version is that in the job's pom.xml. */
    private static final String UPLOT = "/META-INF/resources/webjars/uplot/1.6.30/dist/";

    private static final String POLICY =
            "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

    private final HostGuard guard;
    private final Map<String, Supplier<Answer>> paths;

    private static final class Answer {
        final int status;
        final String type;
        final byte[] body;

        Answer(int status, String type, byte[] body) {
            this.status = status;
            this.type = type;
            this.body = body;
        }

        static Answer text(int status, String words) {
            return new Answer(status, TEXT, (words + "\n").getBytes(UTF_8));
        }

        static Answer json(Object value) {
            return new Answer(HttpStatus.OK_200, JSON, ReportJson.of(value).getBytes(UTF_8));
        }
    }

    /** @param pageSeen hears of each update that a page asks for */
    Routes(HostGuard guard, Supplier<Report> report, History history, Runnable pageSeen) {
        this.guard = guard;
        paths = Map.of(
                "/", file("index.html", "text/html; charset=utf-8"),
                "/page.js", file("page.js", SCRIPT),
                "/page.css", file("page.css", STYLE),
                "/uplot.js", file(UPLOT + "uPlot.iife.min.js", SCRIPT),
                "/uplot.css", file(UPLOT + "uPlot.min.css", STYLE),
                "/status.json", () -> Answer.json(report.get()),
                "/history.json",
                        () -> {
                            pageSeen.run();
                            return Answer.json(history.columns());
                        },
                "/metrics", () -> new Answer(HttpStatus.OK_200, Metrics.CONTENT_TYPE, Metrics.of(report.get())),
                "/health", () -> health(report.get()));
    }

    private static Answer health(Report report) {
        return report.healthy()
                ? Answer.text(HttpStatus.OK_200, "ok")
                : Answer.text(
                        HttpStatus.SERVICE_UNAVAILABLE_503,
                        report.problems().stream()
                                .map(problem -> problem.kind().name().toLowerCase(Locale.ROOT) + ": "
                                        + problem.message().replace('\n', ' '))
                                .collect(Collectors.joining("\n")));
    }

    private static Supplier<Answer> file(String name, String type) {
        try (InputStream in = Objects.requireNonNull(Routes.class.getResourceAsStream(name), name)) {
            Answer answer = new Answer(HttpStatus.OK_200, type, in.readAllBytes());
            return () -> answer;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public boolean handle(Request request, Response response, Callback done) {
        Answer answer = answer(request);
        response.setStatus(answer.status);
        response.getHeaders()
                .put(HttpHeader.CONTENT_TYPE, answer.type)
                .put(HttpHeader.CACHE_CONTROL, "no-store")
                .put(HttpHeader.ALLOW, "GET, HEAD")
                .put("Content-Security-Policy", POLICY)
                .put("Cross-Origin-Resource-Policy", "same-origin")
                .put("Referrer-Policy", "no-referrer")
                .put("X-Content-Type-Options", "nosniff");
        response.write(true, ByteBuffer.wrap(answer.body), done);
        return true;
    }

    private Answer answer(Request request) {
        String host = Request.getServerName(request);
        if (!guard.admits(host)) {
            return Answer.text(
                    HttpStatus.FORBIDDEN_403,
                    "This server does not answer to that name. Use its IP address, or add the name with --serve-host.");
        }
        if (!HttpMethod.GET.is(request.getMethod()) && !HttpMethod.HEAD.is(request.getMethod())) {
            return Answer.text(HttpStatus.METHOD_NOT_ALLOWED_405, "This server only reads. Use GET.");
        }
        return paths.getOrDefault(
                        Request.getPathInContext(request),
                        () -> Answer.text(HttpStatus.NOT_FOUND_404, "There are /, /health, /metrics and /status.json."))
                .get();
    }
}
