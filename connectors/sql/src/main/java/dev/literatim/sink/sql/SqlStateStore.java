package dev.literatim.sink.sql;

import static java.util.Objects.requireNonNull;

import dev.literatim.catalog.Chunk;
import dev.literatim.catalog.PipelineState;
import dev.literatim.catalog.Progress;
import dev.literatim.catalog.StateJson;
import dev.literatim.catalog.TableState;
import dev.literatim.connector.CommandInbox;
import dev.literatim.connector.Lease;
import dev.literatim.connector.StateStore;
import dev.literatim.encode.Format;
import dev.literatim.position.Position;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads a pipeline's record from the control tables. Each call is a transaction of its own. */
final class SqlStateStore implements StateStore {
    private final SqlTarget target;
    private Control control;
    private final SqlSession session;
    private final SqlLease lease;
    private final SqlCommandInbox inbox;
    private boolean tablesExist;

    /** The server's id of the session, while it builds indexes. */
    private volatile @Nullable Long builder;

    SqlStateStore(SqlTarget target) {
        this.target = target;
        control = target.connect();
        session = control.session();
        lease = new SqlLease(this, control, target.overwrite());
        inbox = new SqlCommandInbox(this, control);
    }

    @Override
    public Optional<String> serverIdentity() {
        return committed(session.dialect()
                .identityQuery()
                .map(sql -> session.strings(sql).get(0)));
    }

    @Override
    public StateStore besideTakeover(long epoch) {
        control = SqlTarget.withPremadeTables(ServerMark.require(control, epoch, target));
        return this;
    }

    @Override
    public Optional<Format> format() {
        return Optional.of(control.format());
    }

    @Override
    public Lease lease() {
        return lease;
    }

    @Override
    public CommandInbox inbox() {
        return inbox;
    }

    @Override
    public @Nullable Progress progress() {
        Optional<Control.Head> head = tablesExist() ? control.head() : Optional.empty();
        return committed(head.filter(one -> one.unfinished().isEmpty()).map(Control.Head::progress))
                .orElse(null);
    }

    @Override
    public @Nullable PipelineState state() {
        return committed(Optional.ofNullable(tablesExist() ? control.state() : null))
                .orElse(null);
    }

    @Override
    public List<Position> partlyApplied() {
        Progress progress = progress();
        return progress == null
                ? List.of()
                : committed(WorkerOffset.beyond(control, progress.position()).stream()
                        .map(WorkerOffset::position)
                        .toList());
    }

    boolean tablesExist() {
        tablesExist = tablesExist || control.schema().exists();
        return tablesExist;
    }

    @Override
    public List<TableState> copyingAfter(long copy) {
        return committed(control.tableStates(" AND copy_id > " + copy + " ORDER BY copy_id, table_id"));
    }

    @Override
    public List<Chunk> chunks(long copy) {
        return requireNonNull(chunks(List.of(copy)).get(copy));
    }

    @Override
    public Map<Long, List<Chunk>> chunks(List<Long> copies) {
        Map<Long, List<Chunk>> chunks = new HashMap<>();
        copies.forEach(copy -> chunks.put(copy, new ArrayList<>()));
        committed(session.query(
                        "SELECT state FROM " + control.own(ControlTable.CHUNKS) + " AND copy_id IN ("
                                + copies.stream().map(String::valueOf).collect(Collectors.joining(", "))
                                + ") ORDER BY chunk",
                        row -> StateJson.read(row.getString(1), Chunk.class),
                        control.pipeline()))
                .forEach(chunk -> requireNonNull(chunks.get(chunk.copy())).add(chunk));
        return chunks;
    }

    @Override
    public void loaded(TableState table) {
        if (control.mapped().mapping().naming().shard(table.name()) != null && !table.shadow()) {
            // A merged table has its indexes from the start, since other shards are in service.
            return;
        }
        lease.enlist();
        builder = session.id().orElse(null);
        // Where DDL commits by itself, the row's lock ends early, and the other lock keeps the table in its place.
        control.tables().exclusively(() -> {
            session.lockRetry().undoing(() -> {
                if (control.holdCopy(table)) {
                    control.tables().index(control.place(control.mapped().of(table)), TargetTables.Stage.LOADED);
                }
            });
            control.tables().deferred().forEach(control::run);
            session.commit();
        });
        builder = null;
    }

    @Override
    public void abortLoaded() {
        Long id = builder;
        if (id != null) {
            session.endFromOutside(id);
        }
    }

    <T> T committed(T result) {
        session.commit();
        return result;
    }

    @Override
    public void close() {
        session.close();
    }
}
