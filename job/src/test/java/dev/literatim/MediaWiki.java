package dev.literatim;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.literatim.testbed.Commands;
import dev.literatim.testbed.Daemon;
import dev.literatim.testbed.Flavor;
import dev.literatim.testbed.Packages;
import dev.literatim.testbed.Server;
import java.io.IOException;
import java.net.CookieManager;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** One installation of Debian's MediaWiki, served on loopback, and one browser's session with its API. */
final class MediaWiki implements AutoCloseable {
    static final String PASSWORD = "correct horse battery";

    private static final String PACKAGES = "mediawiki php-cli php-mysql php-pgsql php-intl php-mbstring php-xml";
    private static final String HOME = "/usr/share/mediawiki";

    private final int port = Daemon.freePort();
    private final HttpClient http = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .cookieHandler(new CookieManager())
            .build();
    private final Daemon php;

    /** In PostgreSQL the tables go into a schema of the database's name. */
    MediaWiki(Server server, String database, Path folder) {
        for (String file : List.of(HOME + "/api.php", "/usr/share/doc/php-pgsql", "/usr/share/doc/php-mysql")) {
            Servers.require(Packages.file(file, PACKAGES), "Install Debian's " + PACKAGES + ".");
        }
        Path log = Commands.write(folder.resolve("log"), "");
        Commands.run(Commands.of(
                "php",
                HOME + "/maintenance/install.php",
                "--confpath",
                folder,
                "--server",
                "http://127.0.0.1:" + port,
                "--scriptpath",
                "",
                server.flavor() == Flavor.POSTGRES
                        ? Commands.of(
                                "--dbtype",
                                "postgres",
                                "--dbserver",
                                "127.0.0.1",
                                "--dbport",
                                server.port(),
                                "--dbname",
                                "postgres",
                                "--dbschema",
                                database,
                                "--dbuser",
                                Server.USER)
                        : Commands.of(
                                "--dbtype",
                                "mysql",
                                "--dbserver",
                                "127.0.0.1:" + server.port(),
                                "--dbname",
                                database,
                                "--dbuser",
                                "admin"),
                "--dbpass",
                Server.PASSWORD,
                "--pass",
                PASSWORD + server.flavor(),
                "Wiki",
                "Admin"));
        Path settings = folder.resolve("LocalSettings.php");
        Commands.write(
                settings,
                Commands.read(settings)
                        + "\n$wgPingback = false; $wgEnableEmail = false; $wgShowExceptionDetails = true; $wgRateLimits = [];\n");
        php = new Daemon(
                Commands.of("php", "-S", "127.0.0.1:" + port, "-t", HOME),
                Map.of("MW_CONFIG_FILE", settings.toString()),
                log);
        php.await(
                "it answers", () -> call("action", "query", "meta", "siteinfo").has("query"));
    }

    /** Takes names and values in turn. */
    JsonNode call(String... fields) {
        String form = IntStream.range(0, fields.length / 2)
                .mapToObj(i -> "&" + fields[2 * i] + "=" + URLEncoder.encode(fields[2 * i + 1], UTF_8))
                .collect(joining("", "format=json&formatversion=2", ""));
        try {
            JsonNode answer = Rig.json(http.send(
                            HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + "/api.php"))
                                    .header("Content-Type", "application/x-www-form-urlencoded")
                                    .POST(HttpRequest.BodyPublishers.ofString(form))
                                    .build(),
                            HttpResponse.BodyHandlers.ofString())
                    .body());
            assertThat(answer.has("error")).as(answer.toString()).isFalse();
            return answer;
        } catch (IOException | InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    private String token(String type) {
        return call("action", "query", "meta", "tokens", "type", type)
                .at("/query/tokens/" + type + "token")
                .asText();
    }

    void logIn(String user, String password) {
        JsonNode answer = call(
                "action",
                "clientlogin",
                "username",
                user,
                "password",
                password,
                "loginreturnurl",
                "http://127.0.0.1/",
                "logintoken",
                token("login"));
        assertThat(answer.at("/clientlogin/status").asText())
                .as(answer.toString())
                .isEqualTo("PASS");
    }

    void signUp(String user) {
        JsonNode answer = call(
                "action",
                "createaccount",
                "username",
                user,
                "password",
                PASSWORD,
                "retype",
                PASSWORD,
                "createreturnurl",
                "http://127.0.0.1/",
                "createtoken",
                token("createaccount"));
        assertThat(answer.at("/createaccount/status").asText())
                .as(answer.toString())
                .isEqualTo("PASS");
    }

    /** An action that writes. */
    JsonNode act(String action, String... fields) {
        return call(Commands.of("action", action, "token", token("csrf"), List.of(fields))
                        .toArray(String[]::new))
                .path(action);
    }

    @Override
    public void close() {
        php.close();
    }
}
