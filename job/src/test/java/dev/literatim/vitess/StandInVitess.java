package dev.literatim.vitess;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.Rig;
import dev.literatim.Servers;
import dev.literatim.testbed.Flavor;
import dev.literatim.testbed.Server;
import io.grpc.InsecureServerCredentials;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.ServerInterceptors;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;
import io.vitess.proto.Vtgate;
import io.vitess.proto.Vtrpc;
import io.vitess.proto.grpc.VitessGrpc;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URLEncoder;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Stands in for vtgate, on the official stubs. Its shards are databases on real MySQL servers. */
final class StandInVitess extends VitessGrpc.VitessImplBase implements AutoCloseable {
    /** Takes a name and a source of numbers. */
    static final String TABLE =
            "CREATE TABLE %1$s (id INT PRIMARY KEY, v VARCHAR(40)); INSERT INTO %1$s SELECT @N@ * 100000 + n, 'first' FROM %2$s;";

    final String keyspace;
    final AtomicReference<io.grpc.Status> failure = new AtomicReference<>();
    final AtomicLong copied = new AtomicLong();
    final AtomicLong responses = new AtomicLong();

    /** Raising it moves every stream to other tablets. */
    final AtomicInteger reparents = new AtomicInteger();

    final Set<String> tablesSent = ConcurrentHashMap.newKeySet();
    final Set<String> tabletTypes = ConcurrentHashMap.newKeySet();
    volatile List<StandInShard> serving = List.of();
    volatile boolean throttled;
    volatile String vindex = "id";
    volatile String foreignKeys = "unmanaged";

    /** Tables that the VSchema does not have. */
    volatile Set<String> unrouted = Set.of();

    /** Answers the queries for replicas, other than those for positions. */
    volatile StandInShard laggingReplica;

    /** Whether the tablets' history of definitions fits none of the log. */
    volatile boolean staleHistory;

    /** How many more tablets begin a copy with a schema that has no tables yet. */
    final AtomicInteger staleSchemas = new AtomicInteger();

    /** Whether the topology still has a shard whose tablets are gone. */
    volatile boolean keepsShardRecords;

    volatile int mostRows = 10_000;

    /** The only cell with tablets, if that is not vtgate's own. */
    volatile String cell = "";

    /** Whether a last key must have its columns' own types, as from 2026 on. */
    volatile boolean validatesKeys;

    /** Whether the tablet fails after a batch of a table's copy, or after its end. */
    volatile Predicate<String> interrupts = table -> false;

    /** Whether a table's copy waits, given whether it has begun. */
    volatile BiPredicate<String, Boolean> holds = (table, begun) -> false;

    volatile Predicate<Function<String, String>> admits =
            header -> Server.PASSWORD.equals(header.apply("password")) && Server.USER.equals(header.apply("username"));

    private final Map<String, StandInShard> shards = new ConcurrentHashMap<>();
    private final io.grpc.Server server;

    StandInVitess(String keyspace, io.grpc.ServerCredentials credentials) {
        this.keyspace = keyspace;
        ServerInterceptor guard = new ServerInterceptor() {
            @Override
            public <Q, A> ServerCall.Listener<Q> interceptCall(
                    ServerCall<Q, A> call, Metadata headers, ServerCallHandler<Q, A> next) {
                if (admits.test(name -> headers.get(Metadata.Key.of(name, Metadata.ASCII_STRING_MARSHALLER)))) {
                    return next.startCall(call, headers);
                }
                call.close(io.grpc.Status.UNAUTHENTICATED.withDescription("auth failure"), new Metadata());
                return new ServerCall.Listener<>() {};
            }
        };
        try {
            server = NettyServerBuilder.forAddress(
                            new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), credentials)
                    .addService(ServerInterceptors.intercept(this, guard))
                    .build()
                    .start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Becomes the rig's source. */
    static StandInVitess of(Rig rig, int shards) {
        StandInVitess vitess = new StandInVitess(rig.database, InsecureServerCredentials.create());
        vitess.serve(vitess.newShards(shards));
        rig.sourceUrl = vitess.url("127.0.0.1");
        return vitess;
    }

    /** They take turns between two servers. */
    List<StandInShard> newShards(int count) {
        IntFunction<String> bound = i -> i % count == 0 ? "" : "%02x".formatted(i * 256 / count);
        return IntStream.range(0, count)
                .mapToObj(i -> new StandInShard(
                        bound.apply(i) + "-" + bound.apply(i + 1),
                        i % 2 == 0 ? Servers.source(Flavor.MYSQL84) : Servers.target(Flavor.MYSQL84),
                        "vt_%s_%d_%d".formatted(keyspace, count, i),
                        true))
                .toList();
    }

    void serve(List<StandInShard> next) {
        next.forEach(shard -> shards.put(shard.name, shard));
        serving = next;
    }

    void removeFormerShards() {
        shards.values().retainAll(serving);
    }

    StandInShard shard(String name) {
        return shards.get(name);
    }

    StandInShard shard(int number) {
        return serving.get(number);
    }

    /** On each shard, with its number for {@code @N@}. */
    void everywhere(BiConsumer<StandInShard, String> how, String script) {
        serving.forEach(shard -> how.accept(shard, script.replace("@N@", Integer.toString(serving.indexOf(shard)))));
    }

    List<String> rows(String query) {
        return serving.stream()
                .flatMap(shard -> shard.rows(query).stream())
                .sorted()
                .toList();
    }

    /** Whether the rig's target gives the same rows. */
    boolean isIn(Rig rig, String query) {
        return copy(rig, query).equals(rows(query));
    }

    void assertIsIn(Rig rig, String query) {
        assertThat(copy(rig, query)).isEqualTo(rows(query));
    }

    private static List<String> copy(Rig rig, String query) {
        return rig.copy(query.replace("FROM ", "FROM @DB@.")).stream().sorted().toList();
    }

    int port() {
        return server.getPort();
    }

    String url(String host) {
        return "vitess://" + Server.USER + ":" + URLEncoder.encode(Server.PASSWORD, UTF_8) + "@" + host + ":"
                + server.getPort() + "/" + keyspace;
    }

    @Override
    public void execute(Vtgate.ExecuteRequest request, StreamObserver<Vtgate.ExecuteResponse> client) {
        Vtgate.ExecuteResponse.Builder response = Vtgate.ExecuteResponse.newBuilder();
        try {
            List<List<byte[]>> rows = answer(
                    request.getSession().getTargetString(), request.getQuery().getSql());
            if (rows.size() > mostRows) {
                response.getErrorBuilder().setCode(Vtrpc.Code.ABORTED).setMessage("Row count exceeded " + mostRows);
            } else {
                rows.forEach(row -> response.getResultBuilder().addRows(StandInShard.row(row)));
            }
        } catch (RuntimeException e) {
            response.getErrorBuilder().setCode(Vtrpc.Code.INVALID_ARGUMENT).setMessage(e.toString());
        }
        client.onNext(response.build());
        client.onCompleted();
    }

    private List<List<byte[]>> answer(String target, String sql) {
        if (target.isEmpty()) {
            for (String table : unrouted) {
                if (sql.endsWith(".`" + table + "`")) {
                    throw new IllegalStateException(
                            "VT05005: table '%s' does not exist in keyspace '%s'".formatted(table, keyspace));
                }
            }
            return text(
                    switch (sql) {
                        case "SHOW VITESS_SHARDS" ->
                            serving.stream().map(shard -> List.of(keyspace + "/" + shard.name));
                        case "SHOW VSCHEMA KEYSPACES" -> Stream.of(List.of(keyspace, "true", foreignKeys, ""));
                        case "SELECT @@version_comment" ->
                            Stream.of(List.of("Version: " + (shard(0).labelsInLog() ? 21 : 19) + ".0.0"));
                        default -> Stream.of(List.of(vindex, "hash", "xxhash", "", ""));
                    });
        }
        StandInShard shard = shard(target.split("[:@]", -1)[1]);
        synchronized (shard) {
            return switch (sql) {
                case "SELECT @@global.gtid_executed" -> text(Stream.of(List.of(shard.gtids(shard.log.size()))));
                case "SELECT @@global.gtid_owned" -> text(Stream.of(List.of("")));
                case "SELECT @@global.gtid_purged" -> text(Stream.of(List.of(shard.gtids(shard.purged))));
                default -> (laggingReplica != null && target.endsWith("@replica") ? laggingReplica : shard).query(sql);
            };
        }
    }

    private static List<List<byte[]>> text(Stream<List<String>> rows) {
        return rows.map(row -> row.stream().map(cell -> cell.getBytes(UTF_8)).toList())
                .toList();
    }

    @Override
    public void vStream(Vtgate.VStreamRequest request, StreamObserver<Vtgate.VStreamResponse> observer) {
        tabletTypes.add(request.getTabletType().name());
        ServerCallStreamObserver<Vtgate.VStreamResponse> client =
                (ServerCallStreamObserver<Vtgate.VStreamResponse>) observer;
        client.setOnCancelHandler(() -> {});
        Thread stream = new Thread(new StandInStream(this, request, client));
        stream.setDaemon(true);
        stream.start();
    }

    @Override
    public void close() {
        server.shutdownNow();
        StandInShard.endSessions();
    }
}
