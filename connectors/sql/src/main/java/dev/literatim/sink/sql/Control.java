package dev.literatim.sink.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.literatim.catalog.CatalogChange;
import dev.literatim.catalog.PipelineState;
import dev.literatim.catalog.Progress;
import dev.literatim.catalog.Scope;
import dev.literatim.catalog.StateJson;
import dev.literatim.catalog.TableState;
import dev.literatim.connector.CommandInbox;
import dev.literatim.connector.Target;
import dev.literatim.encode.Format;
import dev.literatim.encode.PremadeTable;
import dev.literatim.mapping.MappedCatalog;
import dev.literatim.position.Position;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.TableName;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One pipeline's rows in the control tables, read and written within a session's transaction. */
final class Control {
    private static final String NONE = "";
    private static final int ENTRIES_AT_ONCE = 10;

    private final SqlSession session;
    private final String pipeline;
    private final String schema;
    private final String tag;
    private final TargetTables tables;
    private final MappedCatalog mapped;
    private final TableGuard guard;
    private StoredPosition position = new StoredPosition();

    /** A pipeline's own row. Its progress is null until its first commit. */
    record Head(long epoch, String owner, @Nullable Progress progress, List<TargetTables.Deferred> unfinished) {}

    Control(SqlSession session, String pipeline, String schema, MappedCatalog mapped) {
        this.mapped = mapped;
        this.session = session;
        this.pipeline = pipeline;
        this.schema = schema;
        tag = UUID.nameUUIDFromBytes((schema + "." + pipeline).getBytes(UTF_8))
                .toString()
                .substring(0, 8);
        tables = session.dialect().tables(session, tag);
        guard = new TableGuard(this);
    }

    /** Takes this one's place on its session, and knows the tables that were made beforehand. */
    Control withPremadeTables() {
        Collection<PremadeTable> premade = new PremadeTables(this).recorded().values();
        session.commit();
        if (premade.isEmpty()) {
            return this;
        }
        session.use(session.dialect().into(premade));
        return new Control(session, pipeline, schema, mapped);
    }

    Format format() {
        return mapped.mapping().over(session.dialect().format());
    }

    TableGuard guard() {
        return guard;
    }

    SqlSession session() {
        return session;
    }

    TargetTables tables() {
        return tables;
    }

    ControlSchema schema() {
        return new ControlSchema(session, tables, schema);
    }

    String pipeline() {
        return pipeline;
    }

    /** What the name of each table begins with that the pipeline makes for its own use. */
    String sparePrefix() {
        return "_literatim_" + tag + "_";
    }

    MappedCatalog mapped() {
        return mapped;
    }

    /** Takes an entry that has been mapped. */
    PhysicalTable place(TableState table) {
        return PhysicalTable.of(table, tag);
    }

    /** The table's name, for SQL with parameters. */
    String table(ControlTable table) {
        return session.dialect().quote(table.in(schema));
    }

    /** What follows FROM to choose this pipeline's rows, with its name as the first parameter. */
    String own(ControlTable table) {
        return table(table) + " WHERE pipeline = ?";
    }

    Optional<Head> head() {
        return session
                .query(
                        "SELECT format_version, epoch, owner, position, progress, unfinished_ddl, (SELECT state FROM "
                                + own(ControlTable.NOTES) + " AND note = ?) FROM " + own(ControlTable.PIPELINES),
                        row -> {
                            StateJson.requireReadable(row.getInt(1), "The pipeline '" + pipeline + "'");
                            Progress progress = row.getString(5).equals(NONE)
                                    ? null
                                    : StateJson.read(row.getString(5), Progress.class)
                                            .at(StoredPosition.read(row.getString(4), row.getString(7)));
                            return new Head(
                                    row.getLong(2),
                                    row.getString(3),
                                    progress,
                                    row.getString(6).equals(NONE)
                                            ? List.of()
                                            : List.of(StateJson.read(row.getString(6), TargetTables.Deferred[].class)));
                        },
                        pipeline,
                        StoredPosition.NOTE,
                        pipeline)
                .stream()
                .findFirst();
    }

    @Nullable
    PipelineState state() {
        Progress progress = head().map(Head::progress).orElse(null);
        if (progress == null) {
            return null;
        }
        String scope = session.strings("SELECT scope FROM " + own(ControlTable.PIPELINES), pipeline)
                .get(0);
        return new PipelineState(progress, StateJson.read(scope, Scope.class), tableStates(" ORDER BY table_id"));
    }

    List<TableState> tableStates(String condition) {
        return session.query(
                "SELECT state FROM " + own(ControlTable.TABLES) + condition,
                row -> StateJson.read(row.getString(1), TableState.class),
                pipeline);
    }

    List<CommandInbox.Request> requestsAfter(long number) {
        return session.query(
                "SELECT request, table_name FROM " + own(ControlTable.REQUESTS) + " AND request > ? ORDER BY request",
                row -> new CommandInbox.Request(row.getLong(1), StateJson.read(row.getString(2), TableName.class)),
                pipeline,
                number);
    }

    void requestCopy(TableName table) {
        long last = Long.parseLong(
                session.strings("SELECT COALESCE(MAX(request), 0) FROM " + own(ControlTable.REQUESTS), pipeline)
                        .get(0));
        long done = head().map(Head::progress).map(Progress::lastRequest).orElse(0L);
        session.update("DELETE FROM " + own(ControlTable.REQUESTS) + " AND request <= ?", pipeline, done);
        session.update(
                "INSERT INTO " + table(ControlTable.REQUESTS) + " VALUES (?, ?, ?)",
                pipeline,
                Math.max(last, done) + 1,
                StateJson.writeText(table));
    }

    /** Another pipeline's rows, on the same session. */
    Control of(String other) {
        return other.equals(pipeline) ? this : new Control(session, other, schema, mapped);
    }

    /** For a session that takes turns with another in recording the position. */
    Control takingTurnsWith(Control other) {
        position = other.position;
        return this;
    }

    /** As {@link #record(long, Progress)}, but at once, and so that another session can go on if it fails. */
    void recordInTurn(long epoch, Progress progress) {
        try {
            record(epoch, progress);
            session.sendWaiting();
        } catch (RuntimeException e) {
            position.forget();
            throw e;
        }
    }

    /** Lets a later takeover find this session. */
    Control enlisted() {
        session.dialect().sessions().enlist(session, tag);
        session.commit();
        return this;
    }

    boolean hasWriters() {
        return !session.dialect().sessions().enlisted(session, tag).isEmpty();
    }

    /** Ends the sessions of earlier attempts, whose locks could otherwise outlast a dead link by hours. */
    void endEarlierSessions() {
        Sessions sessions = session.dialect().sessions();
        for (String id : sessions.enlisted(session, tag)) {
            try {
                session.execute(sessions.end(Long.parseLong(id)));
            } catch (SqlSession.Rejected goneOrNotOurs) {
                // The epoch fences it off all the same.
                session.rollBack();
            }
        }
        session.commit();
    }

    /**
     * Waits for a commit that is under way, so that every later one by an earlier writer fails. False if another claim
     * came first.
     */
    boolean claim(@Nullable Head seen, String owner) {
        // By the clock, so that a target which has gone back to an older state never gives out the same epoch again.
        long epoch = Math.max(System.currentTimeMillis(), seen == null ? 0 : seen.epoch() + 1);
        return (seen == null
                        ? session.update(
                                "INSERT INTO " + table(ControlTable.PIPELINES) + " VALUES (?, ?, ?, ?, '', '', ?, '')",
                                pipeline,
                                StateJson.VERSION,
                                epoch,
                                owner,
                                StateJson.writeText(Scope.UNKNOWN))
                        : session.update(
                                "UPDATE " + table(ControlTable.PIPELINES)
                                        + " SET format_version = ?, epoch = ?, owner = ? WHERE pipeline = ? AND epoch = ?",
                                StateJson.VERSION,
                                epoch,
                                owner,
                                pipeline,
                                seen.epoch()))
                == 1;
    }

    private Refusal fencedOff() {
        return new ControlRecords(this).closed().orElseGet(() -> new Target.Fenced(pipeline));
    }

    void requireEpoch(long epoch) {
        if (!hasEpoch(epoch, "")) {
            throw fencedOff();
        }
    }

    /** As {@link #requireEpoch}, and a takeover then waits for this transaction. */
    void holdEpoch(long epoch) {
        if (!hasEpoch(epoch, session.dialect().shareLock())) {
            throw fencedOff();
        }
    }

    private boolean hasEpoch(long epoch, String lock) {
        return !session.strings(
                        "SELECT pipeline FROM " + own(ControlTable.PIPELINES) + " AND epoch = ?" + lock,
                        pipeline,
                        epoch)
                .isEmpty();
    }

    /** Runs a writer's work. When another job has taken over, its rows cause failures that are not the real news. */
    void fenced(long epoch, Runnable work) {
        try {
            work.run();
        } catch (Refusal refusal) {
            session.rollBack();
            requireEpoch(epoch);
            throw refusal;
        }
    }

    void record(long epoch, Progress progress) {
        Dialect dialect = session.dialect();
        String sql = "UPDATE %s SET position = %s, progress = %s WHERE pipeline = %s AND epoch = %d"
                .formatted(
                        table(ControlTable.PIPELINES),
                        dialect.text(position.write(
                                progress.position(),
                                base -> new ControlRecords(this).write(StoredPosition.NOTE, base))),
                        dialect.text(StateJson.writeText(progress.at(Position.EMPTY))),
                        dialect.text(pipeline),
                        epoch);
        session.later("record the position", List.of(sql), rows -> {
            if (rows != 1) {
                throw fencedOff();
            }
        });
    }

    void record(long epoch, CatalogChange change) {
        guard.follow(change);
        if (change.scope() != null) {
            set(epoch, "scope = ?", StateJson.writeText(change.scope()));
        }
        for (long id : change.removed()) {
            session.update("DELETE FROM " + own(ControlTable.TABLES) + " AND table_id = ?", pipeline, id);
        }
        for (int i = 0; i < change.changed().size(); i += ENTRIES_AT_ONCE) {
            List<TableState> some =
                    change.changed().subList(i, Math.min(change.changed().size(), i + ENTRIES_AT_ONCE));
            session.update(
                    "INSERT INTO " + table(ControlTable.TABLES) + " VALUES "
                            + String.join(", ", Collections.nCopies(some.size(), "(?, ?, ?, ?)"))
                            + session.dialect().orUpdate(List.of("pipeline", "table_id"), List.of("copy_id", "state")),
                    some.stream()
                            .flatMap(table -> Stream.of(pipeline, table.id(), table.copy(), StateJson.writeText(table)))
                            .toArray());
        }
    }

    void recordUnfinished(long epoch, List<TargetTables.Deferred> statements) {
        set(epoch, "unfinished_ddl = ?", statements.isEmpty() ? NONE : StateJson.writeText(statements));
    }

    /** Runs recorded DDL, and strikes each statement off before the next. */
    void finish(long epoch, List<TargetTables.Deferred> statements) {
        finish(epoch, statements, this::run);
    }

    void run(TargetTables.Deferred statement) {
        Runnable run = () -> session.lockRetry().repeating(() -> tables.run(statement));
        if (statement.updates() == null) {
            run.run();
        } else {
            guard.fillingColumn(statement.updates(), run);
        }
    }

    void finish(long epoch, List<TargetTables.Deferred> statements, Consumer<TargetTables.Deferred> running) {
        if (!statements.isEmpty()) {
            tables.exclusively(() -> {
                requireEpoch(epoch);
                for (int i = 0; i < statements.size(); i++) {
                    try {
                        running.accept(statements.get(i));
                    } catch (Refusal refusal) {
                        session.rollBack();
                        throw refusal.about(Resumption.tablesOf(this, statements.get(i)));
                    }
                    recordUnfinished(epoch, statements.subList(i + 1, statements.size()));
                    session.commit();
                }
            });
        }
    }

    private void set(long epoch, String assignments, Object... values) {
        Object[] parameters =
                Stream.concat(Stream.of(values), Stream.of(pipeline, epoch)).toArray();
        if (session.update(
                        "UPDATE " + table(ControlTable.PIPELINES) + " SET " + assignments
                                + " WHERE pipeline = ? AND epoch = ?",
                        parameters)
                != 1) {
            throw fencedOff();
        }
    }

    /** Whether the table is still being filled by this copy. If it is, it stays so until the transaction ends. */
    boolean holdCopy(TableState table) {
        return !session.strings(
                        "SELECT pipeline FROM " + own(ControlTable.TABLES) + " AND table_id = ? AND copy_id = ?"
                                + session.dialect().shareLock(),
                        pipeline,
                        table.id(),
                        table.copy())
                .isEmpty();
    }

    void forgetCopy(long copy) {
        for (ControlTable table : List.of(ControlTable.CHUNKS, ControlTable.SPOOL)) {
            session.update("DELETE FROM " + own(table) + " AND copy_id = ?", pipeline, copy);
        }
    }
}
