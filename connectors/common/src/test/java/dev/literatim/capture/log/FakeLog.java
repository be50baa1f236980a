package dev.literatim.capture.log;

import dev.literatim.bytes.Cursor;
import dev.literatim.capture.signal.BatchOutput;
import dev.literatim.capture.signal.Signal;
import dev.literatim.catalog.TableFilter;
import dev.literatim.change.BatchHeader;
import dev.literatim.change.Layout;
import dev.literatim.change.LoggedRows;
import dev.literatim.change.Route;
import dev.literatim.follow.SchemaLookup;
import dev.literatim.follow.SnapshotScheduler;
import dev.literatim.position.GtidSet;
import dev.literatim.position.Position;
import dev.literatim.schema.Collation;
import dev.literatim.schema.Column;
import dev.literatim.schema.ColumnType;
import dev.literatim.schema.DataType;
import dev.literatim.schema.Fill;
import dev.literatim.schema.ServerVersion;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.function.Predicate;

/** A log that runs one step of a script for each read, and ends the job after the last. Its database is d. */
final class FakeLog implements ChangeLog {
    /** A step at which the source has nothing to send. */
    static final Runnable IDLE = () -> {};

    private static final Collation COLLATION = Collation.named("utf8mb4_general_ci");
    private static final Route ROUTE = new Route(1, 1, 0);
    private static final BatchHeader.SchemaVersion SCHEMA = new BatchHeader.SchemaVersion(
            new Layout(1, table("a"), List.of(), false, new ServerVersion(false, 80_400)), List.of());

    final Queue<Runnable> script = new ArrayDeque<>();
    final List<String> tables = new ArrayList<>(List.of("a"));
    final List<Boolean> idleWhenSeen = new ArrayList<>();
    LogContext context;

    /** The number of the last transaction that has been read. */
    int read = 1;

    int end = 1;
    boolean copying;
    Optional<String> startOver = Optional.empty();
    Runnable onResume = () -> {};
    Runnable onSchedule = () -> {};
    Runnable onSkip = () -> {};
    Runnable onSeen = () -> {};
    Runnable onEdit = () -> {};
    private SnapshotScheduler scheduler;

    static Position upTo(int transaction) {
        return GtidSet.parse("3e11fa47-71ca-11e1-9e33-c80aa9429562:1-" + transaction)
                .toPosition();
    }

    static Table table(String name) {
        Column id = new Column(
                0, "id", ColumnType.of(DataType.INT, 0, 0), true, new Fill.Computed(), null, null, false, false);
        return new Table(new TableName("d", name), List.of(id), List.of(), List.of(), COLLATION, "innodb", null);
    }

    FakeLog open(LogContext opened) {
        context = opened;
        scheduler = new SnapshotScheduler(
                context.editor(), context.lifecycle(), context.settings().policy(), this::lookup, null);
        return this;
    }

    private SchemaLookup lookup(Set<TableName> names, TableFilter all, Predicate<TableName> known) {
        Map<TableName, SchemaLookup.Finding> found = new LinkedHashMap<>();
        tables.stream()
                .map(FakeLog::table)
                .filter(table -> names.contains(table.name()) || (all != null && !known.test(table.name())))
                .forEach(table -> found.put(table.name(), new SchemaLookup.Found(table)));
        return new SchemaLookup(upTo(read), found, all == null ? null : Map.of("d", COLLATION));
    }

    void row(int bytes) {
        context.batcher()
                .add(
                        ROUTE,
                        List.of(SCHEMA),
                        new LoggedRows(0, LoggedRows.Kind.INSERT, "", 0, new Cursor(new byte[bytes], 0, bytes)),
                        1);
        context.batcher().sendIfOverfull();
    }

    void commit(long epochMillis) {
        read++;
        context.tracker().committed(epochMillis);
    }

    /** A transaction of one small row. */
    void insert() {
        row(10);
        commit(1000);
    }

    @Override
    public Optional<String> resume() {
        onResume.run();
        return startOver;
    }

    @Override
    public void adoptTables() {
        scheduler.adopt(lookup -> Set.of(), lookup -> {}, context.tracker()::flush);
    }

    @Override
    public void read() {
        if (script.isEmpty()) {
            throw new BatchOutput.Ended();
        }
        script.remove().run();
    }

    @Override
    public boolean betweenTransactions() {
        return !context.batcher().transactionHasRows();
    }

    @Override
    public boolean hasInput() {
        return !script.isEmpty() && !script.peek().equals(IDLE);
    }

    @Override
    public boolean hasRead(Position position) {
        return upTo(read).contains(position);
    }

    @Override
    public Position end() {
        return upTo(end);
    }

    @Override
    public Offset offset() {
        return new Offset(upTo(read), Map.of(), null);
    }

    @Override
    public String skipToEnd() {
        read = end;
        onSkip.run();
        return "the log has a gap";
    }

    @Override
    public SnapshotScheduler scheduler() {
        return scheduler;
    }

    @Override
    public void scheduleCopies() {
        onSchedule.run();
        scheduler.advance(this::hasRead, context.tracker()::flush);
    }

    @Override
    public boolean copying() {
        return copying;
    }

    @Override
    public void catalogEdited() {
        onEdit.run();
    }

    @Override
    public void sourceSeen(Signal.SourceSeen seen, boolean idle) {
        idleWhenSeen.add(idle);
        onSeen.run();
    }

    @Override
    public void close() {}
}
