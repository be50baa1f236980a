package dev.literatim.sink.sql;

import static java.util.Objects.requireNonNull;

import dev.literatim.compare.SourceSession;
import dev.literatim.connector.ControlRecord;
import dev.literatim.connector.Lease;
import dev.literatim.connector.Target;
import dev.literatim.follow.Policy;
import dev.literatim.schema.Collator;
import java.util.Optional;
import java.util.function.Supplier;

/** The epoch and the owner are in the pipeline's row, and a running job holds a lock in each of its sessions. */
final class SqlLease implements Lease, Lease.Presence {
    private final SqlStateStore store;
    private final boolean overwrite;
    private Control control;
    private final SqlSession session;
    private boolean enlisted;

    SqlLease(SqlStateStore store, Control control, boolean overwrite) {
        this.store = store;
        this.overwrite = overwrite;
        this.control = control;
        session = control.session();
    }

    @Override
    public Optional<Presence> presence() {
        return Optional.of(this);
    }

    @Override
    public Takeover takeOver(String owner, boolean heldBefore, Collator collator) {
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
    public Takeover standIn(Collator collator) {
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

        return store.committed(new Takeover(epoch, control.state()));
    }

    @Override
    public Policy survey(Takeover takeover, Policy policy, Supplier<SourceSession> source) {
        new PremadeTables(control).survey(takeover, policy, source, overwrite);
        control = control.withPremadeTables();
        return policy.withFormat(control.format());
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
        return store.committed(store.tablesExist()
                && control.head().filter(head -> head.epoch() < epoch).isPresent());
    }

    @Override
    public boolean isRunning() {
        return store.committed(control.hasWriters());
    }

    @Override
    public void requireOpen() {
        store.inbox().note(ControlRecord.CutOver.class).ifPresent(note -> {
            throw note.refusal(control.pipeline());
        });
    }

    void enlist() {
        if (!enlisted) {
            control.enlisted();
            enlisted = true;
        }
    }
}
