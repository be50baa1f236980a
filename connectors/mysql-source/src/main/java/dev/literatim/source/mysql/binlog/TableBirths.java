package dev.literatim.source.mysql.binlog;

import dev.literatim.change.LoggedRows;
import dev.literatim.ddl.Statement;
import dev.literatim.follow.Cascading;
import dev.literatim.position.Gtid;
import dev.literatim.schema.TableName;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds the tables whose history in a stretch of the log begins with their creation. */
final class TableBirths implements TransactionAssembler.Listener, TransactionBuffer.Visitor {
    private final Set<TableName> undecided;
    private final Set<TableName> created = new HashSet<>();
    /** Those that the log has shown not to exist, so that IF NOT EXISTS makes them. */
    private final Set<TableName> absent = new HashSet<>();

    TableBirths(Set<TableName> tables) {
        undecided = new HashSet<>(tables);
    }

    boolean decided() {
        return undecided.isEmpty();
    }

    Set<TableName> created() {
        return created;
    }

    @Override
    public void committed(Gtid gtid, long epochMillis, @Nullable TransactionBuffer held) {
        if (held != null) {
            held.replay(gtid.toString(), this);
        }
    }

    @Override
    public void rows(TableMap table, Cascading cascading, PartialReplaces.Doubt doubt, LoggedRows rows) {
        undecided.remove(table.name());
    }

    @Override
    public void statement(Statement statement) {
        if (statement instanceof Statement.CreateTable create) {
            create(create.name(), create.ifNotExists());
        } else if (statement instanceof Statement.CreateTableLike like) {
            create(like.name(), like.ifNotExists());
        } else if (statement instanceof Statement.DropTables drop) {
            absent.addAll(drop.names());
        } else if (statement instanceof Statement.DropDatabase drop) {
            emptied(drop.name());
        } else if (statement instanceof Statement.CreateDatabase create && !create.ifNotExists()) {
            emptied(create.name());
        } else {
            undecided.removeIf(table -> LogScan.reaches(statement, Set.of(table)));
        }
    }

    private void create(TableName table, boolean ifNotExists) {
        if (undecided.remove(table) && (!ifNotExists || absent.contains(table))) {
            created.add(table);
        }
    }

    private void emptied(String database) {
        undecided.stream().filter(table -> table.database().equals(database)).forEach(absent::add);
    }
}
