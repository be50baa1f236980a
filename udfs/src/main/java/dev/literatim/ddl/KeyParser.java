package dev.literatim.ddl;

import dev.literatim.schema.ForeignKey;
import dev.literatim.schema.Index;
import dev.literatim.schema.TableName;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads indexes and constraints. */
final class KeyParser {
    private final Tokens in;
    private final Edits edits;

    KeyParser(Tokens in, Edits edits) {
        this.in = in;
        this.edits = edits;
    }

    /** Takes a table-level index or constraint, if one comes next. */
    boolean accept() {
        boolean vector = in.atAny("VECTOR INDEX", "VECTOR KEY", "VECTOR (");
        if (!vector
                && !in.atAny(
                        "CONSTRAINT",
                        "PRIMARY",
                        "UNIQUE",
                        "KEY",
                        "INDEX",
                        "FULLTEXT",
                        "SPATIAL",
                        "FOREIGN",
                        "CHECK",
                        "PERIOD FOR",
                        "PERIOD IF")) {
            return false;
        }
        String constraint = constraintName(in);
        if (in.accept("FOREIGN KEY")) {
            boolean ifNotExists = in.accept("IF NOT EXISTS");
            String index = in.at("(") ? null : in.name();
            references(constraint, index, in.bracketedList(in::name), ifNotExists);
        } else if (in.atAny("CHECK", "PERIOD")) {
            in.skipItem();
        } else {
            Index.Kind kind = kind();
            boolean ifNotExists = in.accept("IF NOT EXISTS");
            String name = in.atAny("(", "USING") ? constraint : in.name();
            edits.indexes.add(index(kind, name, usingHash(), ifNotExists));
        }
        return true;
    }

    static @Nullable String constraintName(Tokens in) {
        if (!in.accept("CONSTRAINT")) {
            return null;
        }
        in.accept("IF NOT EXISTS");
        return in.atAny("PRIMARY", "UNIQUE", "FOREIGN", "CHECK", "REFERENCES") ? null : in.name();
    }

    Index.Kind kind() {
        Index.Kind kind = in.atAny("KEY", "INDEX")
                ? Index.Kind.PLAIN
                : Arrays.stream(Index.Kind.values())
                        .filter(one -> in.accept(one.name()))
                        .findFirst()
                        .orElseThrow(in::unexpected);
        in.accept("KEY", "INDEX");
        return kind;
    }

    /** Takes a USING clause, if one comes next, and tells whether it asks for a hash. */
    boolean usingHash() {
        return in.accept("USING", "TYPE") && in.next().keyword().equals("HASH");
    }

    /** Reads from the list of parts to the end of the index. */
    IndexSpec index(Index.Kind kind, @Nullable String name, boolean usingHash, boolean ifNotExists) {
        List<IndexSpec.Part> parts = in.bracketedList(this::part);
        boolean hash = usingHash;
        while (!in.atEndOfItem() && !in.atAny("PARTITION BY", "REMOVE PARTITIONING")) {
            if (in.atAny("USING", "TYPE")) {
                hash = usingHash();
            } else {
                in.skip();
            }
        }
        return new IndexSpec(name, kind, parts, hash, false, ifNotExists);
    }

    private IndexSpec.Part part() {
        if (in.at("(")) {
            in.skipItem();
            return new IndexSpec.Part(null, 0, false);
        }
        String column = in.name();
        if (in.accept("WITHOUT OVERLAPS")) {
            return new IndexSpec.Part(null, 0, false);
        }
        int prefix = in.at("(") ? in.bracketedList(in::number).get(0) : 0;
        boolean descending =
                in.at("DESC") && in.rules().server().number() >= (in.rules().mariaDb() ? 100_800 : 80_000);
        in.accept("ASC", "DESC");
        return new IndexSpec.Part(column, prefix, descending);
    }

    void references(
            @Nullable String constraint, @Nullable String indexName, List<String> columns, boolean ifNotExists) {
        in.expect("REFERENCES");
        TableName parent = in.tableName(edits.table.database());
        List<String> parentColumns = in.at("(") ? in.bracketedList(in::name) : List.of();
        ForeignKey.Action onDelete = ForeignKey.Action.RESTRICT;
        ForeignKey.Action onUpdate = ForeignKey.Action.RESTRICT;
        in.accept("MATCH FULL", "MATCH PARTIAL", "MATCH SIMPLE");
        while (in.at("ON")) {
            if (in.accept("ON DELETE")) {
                onDelete = action();
            } else {
                in.expect("ON UPDATE");
                onUpdate = action();
            }
        }
        if (parentColumns.size() != columns.size()) {
            edits.unreadable = "a foreign key does not name the columns that it refers to";
        }
        IndexSpec index = new IndexSpec(
                constraint == null ? indexName : constraint,
                Index.Kind.PLAIN,
                columns.stream()
                        .map(column -> new IndexSpec.Part(column, 0, false))
                        .toList(),
                false,
                true,
                ifNotExists);
        edits.indexes.add(index);
        edits.foreignKeys.add(new Edits.ForeignKeySpec(
                in.rules().mariaDb() ? index.name() : constraint,
                columns,
                parent,
                parentColumns,
                onDelete,
                onUpdate,
                index));
    }

    private ForeignKey.Action action() {
        if (in.accept("CASCADE")) {
            return ForeignKey.Action.CASCADE;
        }
        if (in.accept("SET NULL")) {
            return ForeignKey.Action.SET_NULL;
        }
        in.expect("RESTRICT", "NO ACTION", "SET DEFAULT");
        return ForeignKey.Action.RESTRICT;
    }
}
