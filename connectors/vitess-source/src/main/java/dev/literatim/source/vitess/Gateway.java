package dev.literatim.source.vitess;

import dev.literatim.bytes.Cursor;
import dev.literatim.config.Endpoint;
import dev.literatim.config.Tls;
import dev.literatim.config.Trust;
import dev.literatim.schema.RetriableException;
import io.grpc.CallOptions;
import io.grpc.ChannelCredentials;
import io.grpc.Grpc;
import io.grpc.InsecureChannelCredentials;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.TlsChannelCredentials;
import io.vitess.proto.Query;
import io.vitess.proto.Vtgate;
import io.vitess.proto.grpc.VitessGrpc;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One channel to vtgate. Threads may share it. */
final class Gateway implements AutoCloseable {
    private static final int LARGEST_MESSAGE = 512 << 20;
    private static final Duration TO_ANSWER = Duration.ofMinutes(2);

    private final Endpoint server;
    private final String password;
    private final ManagedChannel channel;

    Gateway(Endpoint server) {
        this.server = server;
        password = server.password().read();
        channel = Grpc.newChannelBuilder("dns:///" + server, credentials(server.tls()))
                .maxInboundMessageSize(LARGEST_MESSAGE)
                .directExecutor()
                .build();
    }

    private static ChannelCredentials credentials(Tls tls) {
        if (tls.mode() == Tls.Mode.DISABLED) {
            return InsecureChannelCredentials.create();
        }
        TlsChannelCredentials.Builder secure =
                TlsChannelCredentials.newBuilder().trustManager(Trust.managers(tls, "--source"));
        Optional.ofNullable(tls.keys("--source")).ifPresent(secure::keyManager);
        return secure.build();
    }

    <Q, A> ResponseStream<A> call(MethodDescriptor<Q, A> method, Q request) {
        Metadata headers = new Metadata();
        if (!server.user().isEmpty()) {
            // Vitess's static authentication reads the first two, and PlanetScale the third.
            Map.of(
                            "username",
                            server.user(),
                            "password",
                            password,
                            "authorization",
                            server.basicAuthorization(password))
                    .forEach((name, value) -> {
                        if (value.matches("[ -~]*")) {
                            headers.put(Metadata.Key.of(name, Metadata.ASCII_STRING_MARSHALLER), value);
                        }
                    });
        }
        return new ResponseStream<>(
                channel.newCall(method, CallOptions.DEFAULT),
                headers,
                request,
                status -> VitessErrors.of(server, status));
    }

    /**
     * The target is empty, or {@code keyspace:shard@type}. The call is unary, as PlanetScale's own connectors make it,
     * so the answer may be {@link VitessErrors.TooLarge}.
     */
    List<List<byte @Nullable []>> query(String target, String sql) {
        Vtgate.ExecuteRequest request = Vtgate.ExecuteRequest.newBuilder()
                .setSession(Vtgate.Session.newBuilder().setTargetString(target).setAutocommit(true))
                .setQuery(Query.BoundQuery.newBuilder().setSql(sql))
                .build();
        try (ResponseStream<Vtgate.ExecuteResponse> answers = call(VitessGrpc.getExecuteMethod(), request)) {
            Vtgate.ExecuteResponse answer = answers.next(TO_ANSWER)
                    .orElseThrow(() ->
                            new RetriableException("Vitess at " + server + " did not answer a query in time.", null));
            if (answer.hasError()) {
                throw VitessErrors.of(server, answer.getError());
            }
            return answer.getResult().getRowsList().stream().map(Gateway::cells).toList();
        }
    }

    static List<byte @Nullable []> cells(Query.Row row) {
        List<byte @Nullable []> cells = new ArrayList<>(row.getLengthsCount());
        Cursor values = new Cursor(row.getValues().toByteArray());
        for (int i = 0; i < row.getLengthsCount(); i++) {
            cells.add(row.getLengths(i) < 0 ? null : values.bytes(row.getLengths(i)));
        }
        return cells;
    }

    @Override
    public void close() {
        channel.shutdownNow();
    }
}
