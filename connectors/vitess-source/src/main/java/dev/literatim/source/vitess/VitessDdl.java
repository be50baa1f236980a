package dev.literatim.source.vitess;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.literatim.catalog.Catalog;
import dev.literatim.catalog.TableState;
import dev.literatim.ddl.Altered;
import dev.literatim.ddl.Ddl;
import dev.literatim.ddl.DdlException;
import dev.literatim.ddl.Session;
import dev.literatim.ddl.Statement;
import dev.literatim.follow.DdlFollower;
import dev.literatim.follow.TableLifecycle;
import dev.literatim.schema.Collation;
import dev.literatim.schema.Column;
import dev.literatim.schema.ColumnType;
import dev.literatim.schema.DataType;
import dev.literatim.schema.Fill;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;

/**
 * Follows DDL. Each shard runs a statement at a time of its own, so with several a table that it changes is copied
 * again.
 */
record VitessDdl(
        Keyspace keyspace, VitessTables tables, Catalog catalog, TableLifecycle lifecycle, DdlFollower follower) {
    void follow(String sql, Vgtid position) {
        Collation usual = keyspace.charsets().defaultCollation("utf8mb4");
        Statement statement = Ddl.parse(
                sql.getBytes(UTF_8),
                new Session(
                        keyspace.anyShard().version(),
                        keyspace.charsets(),
                        keyspace.name(),
                        0,
                        "utf8mb4",
                        "utf8mb4",
                        usual,
                        null,
                        null,
                        true,
                        false));
        List<TableName> named = statement.named();
        // A statement may name the shard's own database.
        List<TableName> own = named.stream()
                .map(name -> new TableName(keyspace.name(), name.table()))
                .filter(keyspace::includes)
                .toList();
        if (statement instanceof Statement.Unreadable && named.isEmpty()) {
            follower.follow(statement);
        } else if (position.shards().size() == 1
                && position.copying().isEmpty()
                && keyspace.options().keys() != VitessSource.ShardKeys.ADD_SHARD
                && !own.isEmpty()
                && own.equals(named)) {
            follower.follow(statement);
            own.stream()
                    .map(lifecycle::find)
                    .filter(table -> table != null && table.phase() == TableState.Phase.LIVE)
                    .forEach(table -> readAfreshUnlessFit(table, 1));
        } else if (!(statement instanceof Statement.AlterTable alter
                && named.size() == 1
                && own.size() == 1
                && leavesRowsAlone(own.get(0), alter))) {
            requireStillHidden(statement);
            own.forEach(name -> follower.readAfresh(name, "a shard has changed its definition, or emptied it"));
        }
    }

    /** Only the present definition can be refused: a later statement may have mended the table, or dropped it. */
    void readAfreshUnlessFit(TableState table, int shards) {
        if (!tables.isFit(table.table(), shards)) {
            follower.readAfresh(table.name(), "its definition in the log does not suit the keyspace");
        }
    }

    /**
     * Refuses a rename that would expose hidden columns. It must be checked here, since a later lookup does not show
     * the table's former name.
     */
    private void requireStillHidden(Statement statement) {
        List<Statement.RenameTables.Move> moves = statement instanceof Statement.RenameTables rename
                ? rename.moves()
                : statement instanceof Statement.AlterTable alter
                        ? List.of(new Statement.RenameTables.Move(alter.name(), alter.newName()))
                        : List.of();
        Map<String, String> origins = new HashMap<>();
        for (Statement.RenameTables.Move move : moves) {
            String from = move.from().table();
            origins.put(move.to().table(), Objects.requireNonNullElse(origins.remove(from), from));
        }
        origins.forEach((to, from) -> {
            TableState table = lifecycle.find(new TableName(keyspace.name(), from));
            TableName name = new TableName(keyspace.name(), to);
            if (table != null && keyspace.includes(name)) {
                Table before = table.definition() != null ? table.table() : columnNamesOnly(table.name(), to);
                keyspace.mapping().requireStillHidden(before, before.withName(name));
                keyspace.rowFilters().requireStillFiltered(table.name(), name);
            }
        });
    }

    /**
     * A stand-in for a pending table's definition, with only column names: those it had before, and those of the table
     * that has its new name.
     */
    private Table columnNamesOnly(TableName name, String newName) {
        Set<String> names =
                new TreeSet<>(keyspace.columnsIn(keyspace.shards().get(0)).getOrDefault(newName, Set.of()));
        catalog.scope().remembered().stream()
                .filter(former -> former.table().equals(name))
                .forEach(former -> former.columns().forEach(column -> names.add(column.name())));
        List<Column> columns = new ArrayList<>();
        names.forEach(column -> columns.add(new Column(
                columns.size(),
                column,
                ColumnType.of(DataType.INT, 0, 0),
                true,
                new Fill.Computed(),
                null,
                null,
                false,
                false)));
        return new Table(name, columns, List.of(), List.of(), Collation.named("binary"), "InnoDB", null);
    }

    private boolean leavesRowsAlone(TableName name, Statement.AlterTable alter) {
        TableState state = lifecycle.find(name);
        if (state == null || state.phase() != TableState.Phase.LIVE) {
            return false;
        }
        try {
            Table before = state.table();
            Altered altered = alter.change().apply(before, before.collation());
            Table after = altered.table();
            return altered.unloggedChange() == null
                    && after.columns().equals(before.columns())
                    && after.keyColumns().equals(before.keyColumns())
                    && after.foreignKeys().equals(before.foreignKeys());
        } catch (DdlException e) {
            return false;
        }
    }
}
