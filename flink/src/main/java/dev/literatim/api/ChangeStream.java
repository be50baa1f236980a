package dev.literatim.api;

import dev.literatim.capture.SourceSettings;
import dev.literatim.config.Endpoint;
import dev.literatim.config.Password;
import dev.literatim.config.RuleOption;
import dev.literatim.config.StartPoint;
import dev.literatim.config.StartupOptions;
import dev.literatim.config.TablePatterns;
import dev.literatim.flink.sequence.ReadOptions;
import dev.literatim.flink.sequence.Rewording;
import dev.literatim.flink.sequence.Subscription;
import dev.literatim.flink.source.EmbeddedSource;
import dev.literatim.flink.source.SequencedSource;
import dev.literatim.mapping.ColumnPattern;
import dev.literatim.mapping.Encoding;
import dev.literatim.mapping.Mapping;
import dev.literatim.mapping.Naming;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;

/**
 * Says which rows and changes to read, and adds them to a job as a stream. Each method but the last two returns this
 * object.
 */
public final class ChangeStream {

    private final String url;
    private Password password = Password.NONE;
    private List<String> include = List.of();
    private List<String> exclude = List.of();
    private StartupOptions.Mode mode = StartupOptions.Mode.COPY_AND_STREAM;
    private @Nullable StartPoint from;
    private boolean untilCaughtUp;
    private boolean trustsFilters;
    private SourceSettings.OnPurge onPurge = SourceSettings.OnPurge.STOP;
    private boolean snapshotPerTable;
    private long rowsPerSecond;
    private @Nullable Integer parallelism;
    private boolean literalLabels;
    private List<String> leftOut = List.of();
    private List<String> future = List.of();
    private List<String> revealed = List.of();
    private List<String> encodings = List.of();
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
        password = wording().around(() -> Password.inFile(file));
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
        from = wording()
                .around(() -> Optional.ofNullable(StartPoint.parse(start)))
                .orElse(null);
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

    /** Ends the stream once every table has been copied. */
    public ChangeStream copyOnly() {
        mode = StartupOptions.Mode.COPY_ONLY;
        return this;
    }

    /** For {@link #copyOnly} without a usable binlog: accepts that each table is read at a moment of its own. */
    public ChangeStream snapshotPerTable() {
        snapshotPerTable = true;
        return this;
    }

    /** Copies every table again, each after a truncation, where a gap in the binlog would stop the job. */
    public ChangeStream recopyOnPurge() {
        onPurge = SourceSettings.OnPurge.RECOPY;
        return this;
    }

    /** The most rows that the copy reads in a second, or 0 for no limit. */
    public ChangeStream maxCopyRate(long rows) {
        rowsPerSecond = rows;
        return this;
    }

    /** How many chunks are copied at once. The default is the number of cores, up to four. */
    public ChangeStream parallelism(int chunks) {
        parallelism = chunks;
        return this;
    }

    /** Takes a question mark in an ENUM or SET label as it stands when the source cannot confirm it. */
    public ChangeStream literalLabels() {
        literalLabels = true;
        return this;
    }

    /** Patterns of the form {@code db.table.column}, for columns to leave out. */
    public ChangeStream excludeColumns(String... patterns) {
        leftOut = List.of(patterns);
        return this;
    }

    /** Those of {@link #excludeColumns} that name no column yet. */
    public ChangeStream futureColumns(String... patterns) {
        future = List.of(patterns);
        return this;
    }

    /** Columns that may show what {@link #excludeColumns} has left out. */
    public ChangeStream reveal(String... patterns) {
        revealed = List.of(patterns);
        return this;
    }

    /** Rules of the form {@code db.table.column=utf8}, for latin1 columns that hold UTF-8. */
    public ChangeStream encoding(String... rules) {
        encodings = List.of(rules);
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
        Subscription subscription = wording().around(this::subscription);
        // Flink derives the ids of the user's operators from the shape of the graph. So these stay two, and chained.
        return new ChangeOperator(subscription)
                .after(EmbeddedSource.addTo(flink, subscription).uid(uid), new ChangeType())
                .uid(uid + "-decode");
    }

    /**
     * The same stream as a plain source, for {@code fromSource}. One of its subtasks does all the work. It keeps its
     * row state on the heap, and writes all of that into each checkpoint.
     */
    public Source<Change, ?, ?> source() {
        return new SequencedSource<>(wording().around(this::subscription), ChangeReader::new, new ChangeType());
    }

    private Rewording wording() {
        return new MethodWording(mode == StartupOptions.Mode.STREAM_ONLY);
    }

    private Subscription subscription() {
        Endpoint server = ReadOptions.server(url, password);
        ReadOptions options = new ReadOptions(
                server,
                new StartupOptions(mode, from, untilCaughtUp, rowsPerSecond, snapshotPerTable).checked(),
                onPurge,
                literalLabels,
                trustsFilters,
                parallelism);
        Function<String, ColumnPattern> columns = text -> ColumnPattern.parse(text, server.database());
        Mapping mapping = new Mapping(
                Naming.SAME,
                RuleOption.parse("--exclude-columns", leftOut, columns),
                List.of(),
                RuleOption.parse("--reveal", revealed, columns),
                RuleOption.parse("--future-columns", future, columns),
                RuleOption.parse("--encoding", encodings, text -> Encoding.parse(text, server.database())));
        return new Fixed(
                options.settings(TablePatterns.filter(server, include, exclude), new ChangeFormat(), mapping),
                options,
                wording());
    }

    private record Fixed(
            @Override SourceSettings settings,
            @Override ReadOptions options,
            @Override Rewording rewording) implements Subscription {
        @Override
        public boolean watermarks() {
            return false;
        }
    }
}
