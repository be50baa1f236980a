package dev.literatim.api;

import dev.literatim.capture.SourceConnector;
import dev.literatim.capture.SourceSettings;
import dev.literatim.change.Batch;
import dev.literatim.change.BatchType;
import dev.literatim.config.ConnectorOptions;
import dev.literatim.config.Endpoint;
import dev.literatim.config.Password;
import dev.literatim.config.StartPoint;
import dev.literatim.config.StartupOptions;
import dev.literatim.config.TablePatterns;
import dev.literatim.config.UsageError;
import dev.literatim.flink.rows.ResolveOperator;
import dev.literatim.flink.source.ApiFailureReporter;
import dev.literatim.flink.source.ChangeSource;
import dev.literatim.follow.OnDrop;
import dev.literatim.follow.Policy;
import dev.literatim.mapping.Mapping;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamUtils;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;

/**
 * Says which rows and changes to read, and adds them to a job as a stream. Each method but the last returns this
 * object.
 */
public final class ChangeStream {
    private static final Set<String> SCHEMES = Set.of("mysql", "mariadb");

    private final String url;
    private Password password = Password.NONE;
    private List<String> include = List.of();
    private List<String> exclude = List.of();
    private StartupOptions.Mode mode = StartupOptions.Mode.COPY_AND_STREAM;
    private @Nullable StartPoint from;
    private boolean untilCaughtUp;
    private boolean trustsFilters;
    private String uid = "literatim";

    private ChangeStream(String url) {
        this.url = url;
    }

    /** The URL is as for {@code --source}: {@code mysql://user:password@host:3306/database}. */
    public static ChangeStream of(String url) {
        return new ChangeStream(url);
    }

    /** For a URL that has none. */
    public ChangeStream password(String secret) {
        password = Password.of(secret);
        return this;
    }

    /**
     * As {@code --source-password-file}: the file's first line, which is read now and again for each new connection.
     */
    public ChangeStream passwordFile(Path file) {
        password = Password.inFile(file);
        return this;
    }

    /**
     * As {@code --source-password-command}: a program and its arguments, run for each new connection without a shell.
     */
    public ChangeStream passwordCommand(String... words) {
        password = Password.printedBy("passwordCommand", List.of(words));
        return this;
    }

    /**
     * Patterns of the form {@code db.table}, with {@code *} and {@code ?}. The default is the whole database in the
     * URL.
     */
    public ChangeStream include(String... patterns) {
        include = List.of(patterns);
        return this;
    }

    public ChangeStream exclude(String... patterns) {
        exclude = List.of(patterns);
        return this;
    }

    /**
     * Leaves out the copy, and starts where {@code --from} would: after a GTID set, or at {@code file:offset}, a time,
     * {@code earliest} or {@code now}. A checkpoint wins over it.
     */
    public ChangeStream changesAfter(String start) {
        mode = StartupOptions.Mode.STREAM_ONLY;
        from = StartPoint.parse(start);
        return this;
    }

    /** Ends the stream once it has given what the source held at the start. */
    public ChangeStream untilCaughtUp() {
        untilCaughtUp = true;
        return this;
    }

    /** As {@code --trust-binlog-filters}. */
    public ChangeStream trustBinlogFilters() {
        trustsFilters = true;
        return this;
    }

    /** Names the stream's state in savepoints. A job with several of these streams must give each its own. */
    public ChangeStream uid(String name) {
        uid = name;
        return this;
    }

    /**
     * Connects to nothing. The stream has a parallelism of one, and keeps its order through a {@code keyBy} that
     * follows at once.
     */
    public DataStream<Change> addTo(StreamExecutionEnvironment flink) {
        if (!SCHEMES.contains(Endpoint.schemeOf(url))) {
            throw new UsageError(
                    "A ChangeStream reads MySQL and MariaDB, not Vitess. Give a mysql:// or mariadb:// URL.");
        }
        SourceConnector connector = SourceConnector.of(url);
        Endpoint server = connector.parse(url, password);
        SourceSettings settings = new SourceSettings(
                server,
                new Policy(
                        TablePatterns.filter(server, include, exclude),
                        OnDrop.FOLLOW,
                        new ChangeFormat(),
                        Mapping.NONE),
                SourceSettings.OnPurge.STOP,
                new StartupOptions(mode, from, untilCaughtUp, 0, false),
                false,
                trustsFilters,
                Map.of(),
                false,
                connector.source(new ConnectorOptions(connector.options().stream())));
        DataStream<Batch> raw = flink.fromSource(
                        ChangeSource.withoutTarget(settings),
                        WatermarkStrategy.noWatermarks(),
                        "Tables and binlog of " + server,
                        BatchType.INSTANCE)
                .uid(uid)
                .forceNonParallel();
        // With one subtask on each side, no shuffle is needed to give every batch the one key.
        return DataStreamUtils.reinterpretAsKeyedStream(raw, ResolveOperator.ONE_KEY, Types.INT)
                .transform(
                        "Resolve cascades",
                        BatchType.INSTANCE,
                        new ResolveOperator(settings, new ApiFailureReporter(mode), true))
                .uid(uid + "-resolve")
                .forceNonParallel()
                .flatMap(new Changes(settings), new ChangeType())
                .name("Decode rows")
                .uid(uid + "-decode")
                .forceNonParallel();
    }
}
