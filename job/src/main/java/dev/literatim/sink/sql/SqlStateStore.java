package dev.literatim.sink.sql;

import static java.util.Objects.requireNonNull;

import dev.literatim.catalog.Chunk;
import dev.literatim.catalog.PipelineState;
import dev.literatim.catalog.Progress;
import dev.literatim.catalog.StateJson;
import dev.literatim.catalog.TableState;
import dev.literatim.delivery.ControlRecord;
import dev.literatim.delivery.StateStore;
import dev.literatim.delivery.Target;
import dev.literatim.follow.Policy;
import dev.literatim.position.Position;
import dev.literatim.schema.TableName;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads a pipeline's record from the control tables. Each call is a transaction of its own. */
final class SqlStateStore implements StateStore {
    private final SqlTarget target;
    private final Control control;
    private final SqlSession session;
    private boolean tablesExist;
    private boolean enlisted;

    SqlStateStore(SqlTarget target) {
        this.target = target;
        control = target.connect();
        this.session = control.session();
    }

    @Override
    public Optional<String> serverIdentity() {
        return committed(session.dialect()
                .identityQuery()
                .map(sql -> session.strings(sql).get(0)));
    }

    @Override
    public Takeover takeOver(String owner, boolean heldBefore) {
        control.schema().ensure();
        Control.Head seen = control.head().orElse(null);
        if (heldBefore && seen != null && !seen.owner().equals(owner)) {
            throw new Target.Fenced(control.pipeline());
        }
        requireOpen();
        control.endEarlierSessions();
        enlist();
        while (!control.claim(seen, owner)) {
            // A stand-in leaves the owner as it is, and must give way.
            Control.Head now = control.head().orElseThrow();
            requireOpen();
            if (!now.owner().equals(requireNonNull(seen).owner())) {
                throw new Target.Fenced(control.pipeline());
            }
            seen = now;
        }
        return claimed();
    }

    @Override
    public Takeover standIn() {
        // In this order: a job enlists before it claims.
        Control.Head seen = control.head().orElseThrow();
        requireOpen();
        if (control.hasWriters() || !control.claim(seen, seen.owner())) {
            throw new Target.Fenced(control.pipeline());
        }
        enlist();
        return claimed();
    }

    private Takeover claimed() {
        long epoch = control.head().orElseThrow().epoch();
        ServerMark.write(control, epoch);
        session.commit();
        // A chunk writer that saw the last epoch holds its table's row until it commits.
        control.tableStates(" AND copy_id <> 0 FOR UPDATE");
        session.commit();

        return committed(new Takeover(epoch, control.state()));
    }

    @Override
    public void resume(Takeover takeover, Policy policy) {
        if (takeover.state() != null) {
            new Resumption(control, takeover.state(), policy).finishDdl(takeover.epoch());
            session.commit();
        }
    }

    @Override
    public void requireFitTables(Takeover takeover, Policy policy) {
        SchemaMismatch.refuse(control.schema().mismatches(), SchemaMismatch::fix);
        if (takeover.state() != null) {
            control.guard().requireFit(new Resumption(control, takeover.state(), policy).continued());
        }
        session.commit();
    }

    @Override
    public void requireWritable() {
        try {
            session.execute(
                    "take a write", session.dialect().sessions().tryWriting(control.table(ControlTable.REQUESTS)));
        } catch (SqlSession.Rejected forAnotherReason) {
            // The job's own statements will show whether that reason matters.
        }
        session.rollBack();
    }

    @Override
    public boolean predates(long epoch) {
        return committed(tablesExist()
                && control.head().filter(head -> head.epoch() < epoch).isPresent());
    }

    @Override
    public StateStore besideTakeover(long epoch) {
        ServerMark.require(control, epoch, target);
        return this;
    }

    @Override
    public Optional<Boolean> running() {
        return committed(Optional.of(control.hasWriters()));
    }

    @Override
    public void requireOpen() {
        note(ControlRecord.CutOver.class).ifPresent(note -> {
            throw note.refusal(control.pipeline());
        });
    }

    @Override
    public <T extends ControlRecord> Optional<T> note(Class<T> kind) {
        return committed(tablesExist() ? new ControlRecords(control).read(kind) : Optional.empty());
    }

    @Override
    public void leave(ControlRecord note) {
        new ControlRecords(control).write(note);
        session.commit();
    }

    @Override
    public void erase(Class<? extends ControlRecord> kind) {
        new ControlRecords(control).erase(kind);
        session.commit();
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
    public List<String> partlyApplied() {
        Progress progress = progress();
        return progress == null
                ? List.of()
                : committed(WorkerOffset.beyond(control, Position.parse(progress.position())).stream()
                        .map(WorkerOffset::position)
                        .toList());
    }

    private boolean tablesExist() {
        tablesExist = tablesExist || control.schema().exists();
        return tablesExist;
    }

    @Override
    public List<TableState> copyingAfter(long copy) {
        return committed(control.tableStates(" AND copy_id > " + copy + " ORDER BY copy_id, table_id"));
    }

    @Override
    public List<Chunk> chunks(long copy) {
        return committed(session.query(
                "SELECT state FROM " + control.own(ControlTable.CHUNKS) + " AND copy_id = ? ORDER BY chunk",
                row -> StateJson.read(row.getString(1), Chunk.class),
                control.pipeline(),
                copy));
    }

    @Override
    public void loaded(TableState table) {
        enlist();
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
    }

    @Override
    public List<Request> requestsAfter(long number) {
        return committed(control.requestsAfter(number));
    }

    @Override
    public void requestCopy(TableName table) {
        long last = Long.parseLong(session.strings(
                        "SELECT COALESCE(MAX(request), 0) FROM " + control.own(ControlTable.REQUESTS),
                        control.pipeline())
                .get(0));
        long done = control.head()
                .map(Control.Head::progress)
                .map(Progress::lastRequest)
                .orElse(0L);
        session.update(
                "DELETE FROM " + control.own(ControlTable.REQUESTS) + " AND request <= ?", control.pipeline(), done);
        session.update(
                "INSERT INTO " + control.table(ControlTable.REQUESTS) + " VALUES (?, ?, ?)",
                control.pipeline(),
                Math.max(last, done) + 1,
                StateJson.writeText(table));
        session.commit();
    }

    private void enlist() {
        if (!enlisted) {
            control.enlisted();
            enlisted = true;
        }
    }

    private <T> T committed(T result) {
        session.commit();
        return result;
    }

    @Override
    public void close() {
        session.close();
    }
}
