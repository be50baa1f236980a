package dev.literatim.documents;

import dev.literatim.mapping.Naming;
import dev.literatim.schema.Column;
import dev.literatim.schema.DataType;
import dev.literatim.schema.ForeignKey;
import dev.literatim.schema.Index;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import java.io.Serializable;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A field of one table's documents that holds rows of another. The names are those in the target.
 *
 * @param columns those of the related table to take; empty for all
 * @param by the columns that refer to the parent; empty to take them from the one foreign key
 */
public record Relation(
        Kind kind, TableName host, String field, TableName related, List<String> columns, List<String> by)
        implements Serializable {
    private static final Pattern FORM = Pattern.compile(
            "(?<host>[^=]+)\\.(?<field>[^.=]+?)\\s*=\\s*(?<related>[^(]+?)\\s*(?:\\((?<columns>[^)]+)\\))?(?:\\s+by\\s+(?<by>.+))?",
            Pattern.CASE_INSENSITIVE);

    public enum Kind {
        /** The rows that refer to the host's, as an array. */
        NEST,
        /** The row that the host's refers to, as an object. */
        EMBED
    }

    /** The columns whose values match, and those of the related table that the field holds. */
    public record Join(List<Column> inHost, List<Column> inRelated, List<Column> taken) {}

    /** From the source's names. Throws {@link IllegalArgumentException} with a message for the user. */
    public static Relation parse(Kind kind, String text, String database, Naming naming) {
        Matcher parts = FORM.matcher(text.strip());
        if (!parts.matches()) {
            throw new IllegalArgumentException(
                    "write it as TABLE.FIELD=OTHER, or in full as TABLE.FIELD=OTHER(COLUMN, COLUMN) by COLUMN");
        }
        TableName host = table(parts.group("host"), database);
        TableName related = table(parts.group("related"), database);
        return new Relation(
                kind,
                naming.table(host),
                parts.group("field"),
                naming.table(related),
                names(parts.group("columns"), related, naming),
                names(parts.group("by"), kind == Kind.NEST ? related : host, naming));
    }

    /** From {@code db.table}, or a bare name in the given database. */
    public static TableName table(String text, String database) {
        String[] parts = text.strip().split("\\.", 2);
        if (parts.length < 2 && database.isEmpty()) {
            throw new IllegalArgumentException("name each table as DB.TABLE");
        }
        return new TableName(parts.length < 2 ? database : parts[0], parts[parts.length - 1]);
    }

    private static List<String> names(@Nullable String list, TableName table, Naming naming) {
        return list == null
                ? List.of()
                : Stream.of(list.split(",", -1))
                        .map(name -> naming.column(table, name.strip()))
                        .toList();
    }

    TableName child() {
        return kind == Kind.NEST ? related : host;
    }

    TableName parent() {
        return kind == Kind.NEST ? host : related;
    }

    public boolean involves(TableName table) {
        return host.equals(table) || related.equals(table);
    }

    /** Whether a table may be one of the two, and be joined by text. It may lack some of its columns. */
    boolean mayTieByText(Table table) {
        return table.columns().stream()
                .filter(column -> column.type().family() == DataType.Family.TEXT)
                .anyMatch(column -> (table.name().equals(parent())
                                && table.indexes().stream()
                                        .filter(Index::unique)
                                        .flatMap(index -> index.parts().stream())
                                        .anyMatch(part -> part.column() == column.id()))
                        || (table.name().equals(child())
                                && (by.isEmpty()
                                        ? foreignKeys(table).stream()
                                                .anyMatch(key -> key.columns().contains(column.id()))
                                        : by.stream().anyMatch(column.name()::equalsIgnoreCase))));
    }

    /** Refuses what can be seen to be wrong from one of the two tables. */
    void requireFit(Table table) {
        if (table.name().equals(host) && table.findColumn(field).isPresent()) {
            throw mismatch(host + " has a column " + field + " already. Give the field another name.");
        }
        if (table.name().equals(related)) {
            named(table, columns);
        }
        if (table.name().equals(child())) {
            referring(table);
        }
    }

    private List<ForeignKey> foreignKeys(Table child) {
        return child.foreignKeys().stream()
                .filter(key -> key.parent().equals(parent())
                        && !key.columns().isEmpty()
                        && (by.isEmpty() || child.columnsOf(key).equals(named(child, by))))
                .toList();
    }

    List<Column> referring(Table child) {
        List<ForeignKey> keys = foreignKeys(child);
        if (by.isEmpty() && keys.size() != 1) {
            throw mismatch(child() + " has " + keys.size() + " foreign keys to " + parent()
                    + ". End the rule with 'by COLUMN', to name the columns that refer to its key.");
        }
        return by.isEmpty() ? child.columnsOf(keys.get(0)) : named(child, by);
    }

    public Join join(Table hostTable, Table relatedTable) {
        Table child = kind == Kind.NEST ? relatedTable : hostTable;
        Table parent = kind == Kind.NEST ? hostTable : relatedTable;
        List<Column> referring = referring(child);
        List<Column> referred = foreignKeys(child).stream()
                .findFirst()
                .map(key -> named(parent, key.parentColumns()))
                .orElse(parent.keyColumns());
        if (parent.indexes().stream()
                        .noneMatch(index -> index.unique()
                                && index.onColumnsOnly()
                                && Set.copyOf(parent.columnsOf(index)).equals(Set.copyOf(referred)))
                || !families(referring).equals(families(referred))) {
            throw mismatch("the columns of " + child() + " do not match a unique key of " + parent()
                    + " in number and type. Name those that refer to its primary key after 'by'.");
        }
        List<Column> taken = columns.isEmpty() ? relatedTable.columns() : named(relatedTable, columns);
        return kind == Kind.NEST ? new Join(referred, referring, taken) : new Join(referring, referred, taken);
    }

    private static List<DataType.Family> families(List<Column> columns) {
        return columns.stream().map(column -> column.type().family()).toList();
    }

    private List<Column> named(Table table, List<String> names) {
        return names.stream()
                .map(name -> table.findColumn(name)
                        .orElseThrow(() -> mismatch(
                                table.name() + " has no column " + name + ". Check its spelling, or change the rule.")))
                .toList();
    }

    private Refusal mismatch(String why) {
        return new Refusal(this + " does not fit: " + why).aboutTarget(host);
    }

    @Override
    public String toString() {
        return "--" + kind.name().toLowerCase(Locale.ROOT) + " " + host + "." + field + "=" + related
                + (columns.isEmpty() ? "" : "(" + String.join(", ", columns) + ")")
                + (by.isEmpty() ? "" : " by " + String.join(", ", by));
    }
}
