package dev.literatim.source.mysql.binlog;

import dev.literatim.bytes.Permit;
import dev.literatim.capture.log.LogBatcher;
import dev.literatim.capture.log.ProgressTracker;
import dev.literatim.catalog.TableState;
import dev.literatim.change.LoggedRows;
import dev.literatim.ddl.Statement;
import dev.literatim.follow.Cascading;
import dev.literatim.follow.DdlFollower;
import dev.literatim.follow.TableLifecycle;
import dev.literatim.position.Gtid;
import dev.literatim.position.GtidSet;

/** Passes one committed transaction's rows on, and follows its statements, in the order that they were logged. */
final class TransactionReplay implements TransactionBuffer.Visitor {
    /** What a transaction is replayed into. One instance serves the whole run. */
    record Parts(
            TableLifecycle lifecycle,
            DdlFollower ddl,
            IndirectWrites indirect,
            RowDispatcher rows,
            LogBatcher batcher,
            ProgressTracker tracker) {}

    private final Parts parts;
    private final Gtid gtid;
    private final GtidSet position;
    private final long commitMillis;
    private boolean afterStatement;

    /**
     * @param position the one before the transaction
     * @param commitMillis the time to give its rows; 0 leaves them those of their statements
     */
    TransactionReplay(Parts parts, Gtid gtid, GtidSet position, long commitMillis) {
        this.commitMillis = commitMillis;
        this.position = position;
        this.parts = parts;
        this.gtid = gtid;
    }

    @Override
    public void rows(TableMap table, Cascading cascading, PartialReplaces.Doubt doubt, LoggedRows logged) {
        if (afterStatement && !parts.batcher().transactionHasRows()) {
            // CREATE TABLE ... SELECT. If its rows are lost in a crash, the table is simply made again.
            parts.lifecycle().filledByQuery(table.name());
            parts.tracker().flush();
        }
        afterStatement = false;
        parts.rows()
                .add(
                        table,
                        cascading,
                        doubt,
                        commitMillis == 0
                                ? logged
                                : new LoggedRows(
                                        logged.route(), logged.kind(), logged.gtid(), commitMillis, logged.body()));
    }

    @Override
    public void loading(Permit permit) {
        parts.batcher().own(permit);
    }

    @Override
    public void between() {
        parts.batcher().sendIfOverfull();
    }

    @Override
    public void statement(Statement statement) {
        afterStatement = true;
        if (statement instanceof Statement.RowChange change) {
            changedAsText(change);
        } else {
            parts.indirect().followed(statement);
            parts.ddl().follow(statement);
        }
    }

    private void changedAsText(Statement.RowChange change) {
        TableState only =
                change.emptiesTable() ? parts.lifecycle().find(change.tables().get(0)) : null;
        if (only != null && only.definition() != null && only.table().engine().equals("memory")) {
            parts.ddl().follow(new Statement.Truncate(only.name()));
        } else {
            parts.indirect().loggedAsText(change, gtid, position);
        }
    }
}
