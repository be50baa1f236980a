package dev.literatim.sink.search;

import static java.net.HttpURLConnection.HTTP_INTERNAL_ERROR;
import static java.nio.charset.StandardCharsets.UTF_8;

import co.elastic.clients.transport.rest5_client.low_level.HttpAsyncResponseConsumerFactory.BasicAsyncResponseConsumerFactory;
import co.elastic.clients.transport.rest5_client.low_level.Node;
import co.elastic.clients.transport.rest5_client.low_level.Request;
import co.elastic.clients.transport.rest5_client.low_level.RequestOptions;
import co.elastic.clients.transport.rest5_client.low_level.Response;
import co.elastic.clients.transport.rest5_client.low_level.ResponseException;
import co.elastic.clients.transport.rest5_client.low_level.Rest5Client;
import dev.literatim.config.Endpoint;
import dev.literatim.config.Tls;
import dev.literatim.config.Trust;
import java.io.IOException;
import java.net.ProxySelector;
import java.net.URI;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hc.client5.http.config.ConnectionConfig;
import org.apache.hc.client5.http.config.RequestConfig;
import org.apache.hc.client5.http.config.TlsConfig;
import org.apache.hc.client5.http.impl.async.CloseableHttpAsyncClient;
import org.apache.hc.client5.http.impl.async.HttpAsyncClients;
import org.apache.hc.client5.http.impl.nio.PoolingAsyncClientConnectionManager;
import org.apache.hc.client5.http.impl.routing.SystemDefaultRoutePlanner;
import org.apache.hc.client5.http.ssl.DefaultClientTlsStrategy;
import org.apache.hc.client5.http.ssl.DefaultHostnameVerifier;
import org.apache.hc.client5.http.ssl.HostnameVerificationPolicy;
import org.apache.hc.client5.http.ssl.NoopHostnameVerifier;
import org.apache.hc.core5.concurrent.DefaultThreadFactory;
import org.apache.hc.core5.http.ContentType;
import org.apache.hc.core5.http.HttpEntity;
import org.apache.hc.core5.http.HttpHost;
import org.apache.hc.core5.http.config.RegistryBuilder;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;
import org.apache.hc.core5.http.nio.ssl.TlsStrategy;
import org.apache.hc.core5.http2.HttpVersionPolicy;
import org.apache.hc.core5.io.CloseMode;
import org.apache.hc.core5.reactor.IOReactorConfig;
import org.apache.hc.core5.util.Timeout;
import org.jspecify.annotations.Nullable;

/**
 * Carries requests to a cluster's hosts in turn, and to the next if one fails. Elastic's low-level client does that for
 * OpenSearch too, since it knows nothing of what the requests mean. Threads may share one.
 */
final class Transport implements AutoCloseable {
    private static final Timeout TO_CONNECT = Timeout.ofSeconds(5);
    private static final Timeout TO_ANSWER = Timeout.ofMinutes(3);
    private static final Timeout TO_ANSWER_BRIEFLY = Timeout.ofSeconds(15);

    private final Cluster cluster;
    private final String authorization;
    private final List<Node> nodes;
    private final CloseableHttpAsyncClient http;
    private final Rest5Client rest;
    private final @Nullable AwsSigner signer;
    private final AtomicInteger unanswered = new AtomicInteger();

    record Answer(int status, String body) {}

    Transport(Cluster cluster) {
        this.cluster = cluster;
        authorization = cluster.authorization();
        String scheme = cluster.tls().mode() == Tls.Mode.DISABLED ? "http" : "https";
        nodes = cluster.hosts().stream()
                .map(host -> new Node(new HttpHost(scheme, host.host().replaceAll("[\\[\\]]", ""), host.port())))
                .toList();
        http = HttpAsyncClients.custom()
                .setConnectionManager(connections(cluster.tls()))
                .setRoutePlanner(new SystemDefaultRoutePlanner(ProxySelector.getDefault()))
                .setIOReactorConfig(IOReactorConfig.custom().setIoThreadCount(1).build())
                .setThreadFactory(new DefaultThreadFactory("Literatim search", true))
                .disableAutomaticRetries()
                .disableRedirectHandling()
                .disableCookieManagement()
                .disableContentCompression()
                .addExecInterceptorLast("connected", (request, body, scope, chain, callback) -> {
                    unanswered.addAndGet(writes(request.getMethod()));
                    chain.proceed(request, body, scope, callback);
                })
                .build();
        rest = Rest5Client.builder(nodes.toArray(Node[]::new))
                .setHttpClient(http)
                .setMetaHeaderEnabled(false)
                .setFailureListener(new Rest5Client.FailureListener() {
                    @Override
                    public void onFailure(Node node) {
                        passOver(node);
                    }
                })
                .build();
        signer = cluster.awsRegion().isEmpty() ? null : new AwsSigner(cluster.awsRegion());
    }

    private static PoolingAsyncClientConnectionManager connections(Tls tls) {
        RegistryBuilder<TlsStrategy> schemes = RegistryBuilder.create();
        if (tls.mode() != Tls.Mode.DISABLED) {
            // The policy that leaves host names to Java checked none in the asynchronous client of HttpClient 5.6.3.
            schemes.register(
                    "https",
                    new DefaultClientTlsStrategy(
                            Trust.context(tls.keys("--target"), Trust.managers(tls, "--target")),
                            HostnameVerificationPolicy.CLIENT,
                            tls.mode() == Tls.Mode.VERIFY_IDENTITY
                                    ? new DefaultHostnameVerifier()
                                    : NoopHostnameVerifier.INSTANCE));
        }
        PoolingAsyncClientConnectionManager pool = new PoolingAsyncClientConnectionManager(schemes.build());
        pool.setDefaultConnectionConfig(ConnectionConfig.custom()
                .setConnectTimeout(TO_CONNECT)
                .setSocketTimeout(TO_ANSWER)
                .build());
        pool.setDefaultTlsConfig(TlsConfig.custom()
                .setVersionPolicy(HttpVersionPolicy.FORCE_HTTP_1)
                .setHandshakeTimeout(TO_ANSWER_BRIEFLY)
                .build());
        return pool;
    }

    /** The library would try it again after a minute, and a host that hangs would then hold up a write for three. */
    private synchronized void passOver(Node failed) {
        List<Node> others =
                rest.getNodes().stream().filter(node -> !node.equals(failed)).toList();
        rest.setNodes(others.isEmpty() ? nodes : others);
    }

    private static int writes(String method) {
        return method.equals("GET") ? 0 : 1;
    }

    /**
     * Asks each host who it is, and passes over those that fail. Otherwise a write might be the first to meet such a
     * host, and end every epoch in the same way. No other request may be under way.
     */
    HostProbe callRoll() {
        Map<Endpoint, String> answers = new LinkedHashMap<>();
        Map<Endpoint, String> failures = new LinkedHashMap<>();
        List<Node> sound = new ArrayList<>();
        for (int i = 0; i < nodes.size(); i++) {
            Endpoint host = cluster.hosts().get(i);
            rest.setNodes(List.of(nodes.get(i)));
            try {
                Answer answer = exchange("GET", "/", new byte[0], false);
                if (answer.status() < HTTP_INTERNAL_ERROR) {
                    answers.put(host, answer.body());
                    sound.add(nodes.get(i));
                } else {
                    failures.put(host, "HTTP status " + answer.status());
                }
            } catch (IOException e) {
                failures.put(host, e.toString());
            }
        }
        rest.setNodes(sound.isEmpty() ? nodes : sound);
        return new HostProbe(answers, failures);
    }

    /** The path is escaped, and may have a query. */
    Answer exchange(String method, String path, byte[] body) throws IOException {
        return exchange(method, path, body, rest.getNodes().size() < nodes.size());
    }

    private Answer exchange(String method, String path, byte[] body, boolean hasSpareHosts) throws IOException {
        Request request = request(method, path, body);
        Response response;
        try {
            response = rest.performRequest(request);
        } catch (ResponseException e) {
            response = e.getResponse();
        } catch (IOException e) {
            if (!hasSpareHosts) {
                throw e;
            }
            return exchange(method, path, body);
        } catch (RuntimeException e) {
            // That is how the library reports an interrupt, and a client that was closed under a request.
            throw new IOException(e);
        }
        unanswered.addAndGet(-writes(method));
        HttpEntity answer = response.getEntity();
        return new Answer(
                response.getStatusCode(),
                answer == null ? "" : new String(answer.getContent().readAllBytes(), UTF_8));
    }

    private Request request(String method, String path, byte[] body) {
        RequestOptions.Builder options = RequestOptions.DEFAULT.toBuilder().addHeader("Accept", "application/json");
        options.setHttpAsyncResponseConsumerFactory(new BasicAsyncResponseConsumerFactory(Integer.MAX_VALUE));
        options.setRequestConfig(RequestConfig.custom()
                .setAuthenticationEnabled(false)
                .setResponseTimeout(nodes.size() > 1 && writes(method) == 0 ? TO_ANSWER_BRIEFLY : TO_ANSWER)
                .build());
        if (signer != null) {
            signer.sign(method, URI.create(nodes.get(0).getHost().toURI() + path), body, options::addHeader);
        } else if (!authorization.isEmpty()) {
            options.addHeader("Authorization", authorization);
        }
        Request request = new Request(method, path);
        request.setOptions(options);
        if (body.length > 0) {
            request.setEntity(new ByteArrayEntity(body, ContentType.create("application/json")));
        }
        return request;
    }

    /** Whether a host was sent a write, gave no answer, and may yet carry it out. None may be under way. */
    boolean leftAWriteBehind() {
        return unanswered.get() > 0;
    }

    @Override
    public void close() {
        http.close(CloseMode.IMMEDIATE);
        if (signer != null) {
            signer.close();
        }
    }
}
