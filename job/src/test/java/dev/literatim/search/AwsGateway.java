package dev.literatim.search;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URLDecoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/**
 * Stands for the front of Amazon OpenSearch Service. It works out each request's SigV4 signature from the bytes that
 * arrive, with none of AWS's code, and passes on only those that bear it.
 */
final class AwsGateway implements AutoCloseable {
    static final String KEY_ID = "AKIDTEST";
    static final String SECRET = "s3cr-key";
    static final String TOKEN = "s3cr-token";
    static final String REGION = "eu-west-1";

    private static final Pattern AUTHORIZATION = Pattern.compile(
            "AWS4-HMAC-SHA256 Credential=" + KEY_ID
                    + "/[^,]+, ?SignedHeaders=(?<headers>host;[^,]*x-amz-date;x-amz-security-token), ?Signature=(?<signature>\\w+)");

    private final HttpClient http = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .build();
    private final List<String> denied = new CopyOnWriteArrayList<>();
    private final HttpServer front;

    AwsGateway(int serverPort) throws IOException {
        front = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        front.createContext("/", exchange -> {
            try (exchange) {
                handle(exchange, serverPort);
            } catch (GeneralSecurityException | InterruptedException e) {
                throw new IOException(e);
            }
        });
        front.start();
    }

    int port() {
        return front.getAddress().getPort();
    }

    List<String> denied() {
        return denied;
    }

    private void handle(HttpExchange exchange, int serverPort)
            throws IOException, GeneralSecurityException, InterruptedException {
        byte[] body = exchange.getRequestBody().readAllBytes();
        Matcher given = AUTHORIZATION.matcher(header(exchange, "Authorization"));
        String canonical = given.matches() ? canonical(exchange, given.group("headers"), body) : "";
        if (canonical.isEmpty()
                || !header(exchange, "X-Amz-Security-Token").equals(TOKEN)
                || !signature(canonical, header(exchange, "X-Amz-Date")).equals(given.group("signature"))) {
            denied.add(exchange.getRequestMethod() + " " + exchange.getRequestURI());
            String message = "The signature does not match.\n\nThe request should have been\n'" + canonical + "'";
            answer(
                    exchange,
                    403,
                    JsonNodeFactory.instance
                            .objectNode()
                            .put("message", message)
                            .toString()
                            .getBytes(UTF_8));
            return;
        }
        HttpResponse<byte[]> answer = http.send(
                HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + serverPort + exchange.getRequestURI()))
                        .header("Content-Type", "application/json")
                        .method(exchange.getRequestMethod(), HttpRequest.BodyPublishers.ofByteArray(body))
                        .build(),
                HttpResponse.BodyHandlers.ofByteArray());
        answer(exchange, answer.statusCode(), answer.body());
    }

    // Without the header, this server's two small writes would wait for each other on a connection that is kept.
    private static void answer(HttpExchange exchange, int status, byte[] body) throws IOException {
        exchange.getResponseHeaders().add("Connection", "close");
        exchange.sendResponseHeaders(status, body.length);
        exchange.getResponseBody().write(body);
    }

    private static String header(HttpExchange exchange, String name) {
        return Objects.requireNonNullElse(exchange.getRequestHeaders().getFirst(name), "");
    }

    /** For any service but S3, the path is escaped a second time. */
    private static String canonical(HttpExchange exchange, String signed, byte[] body) throws GeneralSecurityException {
        URI uri = exchange.getRequestURI();
        return String.join(
                "\n",
                exchange.getRequestMethod(),
                Stream.of(uri.getRawPath().split("/", -1))
                        .map(AwsGateway::escaped)
                        .collect(joining("/")),
                Stream.ofNullable(uri.getRawQuery())
                        .flatMap(query -> Stream.of(query.split("&", -1)))
                        .map(pair -> pair.split("=", 2))
                        .map(pair -> Map.entry(escaped(pair[0]), escaped(URLDecoder.decode(pair[1], UTF_8))))
                        .sorted(Map.Entry.comparingByKey())
                        .map(pair -> pair.getKey() + "=" + pair.getValue())
                        .collect(joining("&")),
                Stream.of(signed.split(";", -1))
                        .map(name -> name + ":" + header(exchange, name).strip() + "\n")
                        .collect(joining()),
                signed,
                sha256(body));
    }

    private static String escaped(String text) {
        StringBuilder escaped = new StringBuilder();
        for (byte one : text.getBytes(UTF_8)) {
            String character = Character.toString(one & 0xff);
            escaped.append(character.matches("[\\w.~-]") ? character : "%%%02X".formatted(one));
        }
        return escaped.toString();
    }

    private static String signature(String canonical, String time) throws GeneralSecurityException {
        List<String> scope = List.of(time.substring(0, 8), REGION, "es", "aws4_request");
        byte[] key = ("AWS4" + SECRET).getBytes(UTF_8);
        for (String part : scope) {
            key = hmac(key, part);
        }
        return HexFormat.of()
                .formatHex(hmac(
                        key,
                        String.join(
                                "\n",
                                "AWS4-HMAC-SHA256",
                                time,
                                String.join("/", scope),
                                sha256(canonical.getBytes(UTF_8)))));
    }

    private static byte[] hmac(byte[] key, String text) throws GeneralSecurityException {
        Mac mac = Mac.getInstance("HmacSHA256");
        mac.init(new SecretKeySpec(key, "HmacSHA256"));
        return mac.doFinal(text.getBytes(UTF_8));
    }

    private static String sha256(byte[] bytes) throws GeneralSecurityException {
        return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(bytes));
    }

    @Override
    public void close() {
        front.stop(0);
    }
}
