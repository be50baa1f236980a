package dev.literatim.sink.sql;

import dev.literatim.schema.Column;
import dev.literatim.schema.DataType;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Compares one of the target's tables with the definition that it must hold. */
final class TableFit {
    private final Dialect dialect;
    private final Inspector inspector;
    private final Supplier<Set<TableName>> pipeline;
    private final Table table;
    private final TableName name;
    private final List<SchemaMismatch> mismatches = new ArrayList<>();

    /** The supplier gives the canonical names of the pipeline's tables. */
    TableFit(Dialect dialect, Inspector inspector, Supplier<Set<TableName>> pipeline, Table table) {
        this.dialect = dialect;
        this.inspector = inspector;
        this.pipeline = pipeline;
        this.table = table;
        name = table.name();
    }

    List<SchemaMismatch> of(TargetTable found) {
        mismatches.addAll(found.peculiarities());
        columns(found);
        found.uniqueKeys().forEach(this::uniqueKey);
        found.foreignKeys().forEach(this::foreignKey);
        triggers(found);
        found.partitions().stream()
                .filter(partition -> pipeline.get().contains(partition))
                .forEach(partition -> mismatches.add(SchemaMismatch.attached(
                        name,
                        "has the partition " + partition + ", which is another of the pipeline's tables",
                        "Detach it.",
                        SchemaMismatch.Stops.EVERYTHING)));
        return mismatches;
    }

    private String key(Column column) {
        return inspector.canonicalColumn(dialect.quote(column));
    }

    private String key(String column) {
        return inspector.canonicalColumn(dialect.quote(column));
    }

    private void columns(TargetTable found) {
        Map<String, TargetTable.Field> fields = new LinkedHashMap<>();
        found.columns().forEach(field -> fields.put(key(field.name()), field));
        for (Column column : table.columns()) {
            TargetTable.Field field = fields.remove(key(column));
            if (field == null) {
                mismatches.add(SchemaMismatch.defined(
                        name,
                        "lacks the column " + column.name(),
                        found.columns().stream().anyMatch(other -> other.name().equalsIgnoreCase(column.name()))
                                ? "It has that name in other letters. Pass --lower-case, or --rename DB.TABLE.COLUMN=NAME."
                                : "Add it as " + inspector.ownType(table, column)
                                        + ", or leave it out with --exclude-columns."));
            } else {
                column(column, Inspector.Role.of(table, column), field);
            }
        }
        fields.values().forEach(this::extraColumn);
    }

    private void column(Column column, Inspector.Role role, TargetTable.Field field) {
        String has = "has the column " + column.name() + " as ";
        if (field.filling() == TargetTable.Filling.GENERATED) {
            mismatches.add(SchemaMismatch.defined(
                    name,
                    has + "a generated one, which cannot take the source's values",
                    "Leave it out with --exclude-columns, so that the target computes it, or make it a plain column."));
        } else if (!inspector.holds(table, column, role, field)) {
            String why = inspector.holds(table, column, Inspector.Role.VALUE, field)
                    ? ", whose collation would find other rows by this key than the source's does"
                    : ", which does not hold each of the source's values exactly";
            mismatches.add(SchemaMismatch.defined(
                    name,
                    has + (field.type() + " " + field.collation()).strip() + why,
                    inspector.remedy(table, column, field)));
        } else if (inspector.nullable(column)
                && (!field.nullable() || field.filling() == TargetTable.Filling.COUNTER)) {
            // MySQL takes NULL for the next number or the present time.
            boolean replaces = column.nullable()
                    && (field.filling() == TargetTable.Filling.COUNTER
                            || column.type().base() == DataType.TIMESTAMP);
            mismatches.add(SchemaMismatch.constrained(
                    name,
                    has + "NOT NULL, and the source's may be null",
                    "Make it nullable.",
                    replaces ? SchemaMismatch.Stops.EVERYTHING : SchemaMismatch.Stops.NOTHING));
        }
    }

    private void extraColumn(TargetTable.Field field) {
        if (field.filling() == TargetTable.Filling.DEFAULT
                && !field.nullable()
                && field.initial().isEmpty()) {
            mismatches.add(SchemaMismatch.constrained(
                    name,
                    "has the column " + field.name() + ", which the source lacks, as NOT NULL without a default",
                    "Drop that column, make it nullable, or give it a default.",
                    SchemaMismatch.Stops.WRITES));
        }
    }

    private void uniqueKey(TargetTable.Key key) {
        Set<String> columns = key.columns().stream().map(this::key).collect(Collectors.toSet());
        boolean sourcesOwn = table.columns().stream()
                .map(this::key)
                .collect(Collectors.toSet())
                .containsAll(columns);
        boolean implied = table.indexes().stream()
                .filter(index -> index.unique() && index.onColumnsOnly())
                .anyMatch(
                        index -> table.columnsOf(index).stream().map(this::key).allMatch(columns::contains));
        if (sourcesOwn && !implied) {
            boolean rival = key.primary() && table.rowKey().isPresent();
            mismatches.add(SchemaMismatch.constrained(
                    name,
                    "has the " + (key.primary() ? "primary key" : "unique key " + key.name()) + " on "
                            + String.join(", ", key.columns()) + ", where the source allows duplicates",
                    "Drop that key.",
                    rival ? SchemaMismatch.Stops.EVERYTHING : SchemaMismatch.Stops.NOTHING));
        }
    }

    private void foreignKey(TargetTable.Link link) {
        boolean parentIsOwn = isOwn(link.parent());
        String problem =
                "is part of the foreign key " + link.name() + " from " + link.child() + " to " + link.parent() + ". ";
        String fix = "Run: ALTER TABLE " + dialect.quote(link.child()) + " DROP CONSTRAINT "
                + dialect.quote(link.name()) + "; "
                + (dialect.isApplications(name)
                        ? "and add it again after the cut-over. The job sets aside only the keys that it finds at its first run, and only if its user is their tables' owner or a member of that role."
                        : "The cut-over adds the source's foreign keys.");
        if (parentIsOwn && link.acts()) {
            mismatches.add(SchemaMismatch.attached(
                    name,
                    problem
                            + "The job applies an update as a delete and an insert, so that key would delete or change the children",
                    fix,
                    SchemaMismatch.Stops.EVERYTHING));
        } else {
            boolean certain = parentIsOwn && isOwn(link.child()) && !link.deferred();
            mismatches.add(SchemaMismatch.attached(
                    name,
                    problem
                            + "The job writes tables in any order, and applies an update as a delete and an insert, so that key can reject its rows",
                    fix,
                    certain ? SchemaMismatch.Stops.EVERYTHING : SchemaMismatch.Stops.NOTHING));
        }
    }

    private boolean isOwn(TableName other) {
        return other.equals(inspector.canonical(name)) || pipeline.get().contains(other);
    }

    private void triggers(TargetTable found) {
        if (found.triggers().isEmpty()) {
            return;
        }
        Set<String> extra = extraColumns(dialect, table, found);
        TriggerReach reach = new TriggerReach(inspector, pipeline);
        found.triggers().forEach(trigger -> reach.mismatch(name, trigger, extra).ifPresent(mismatches::add));
    }

    /** The names of the columns that the source lacks, in lower case. */
    static Set<String> extraColumns(Dialect dialect, Table table, TargetTable found) {
        return found.columns().stream()
                .map(TargetTable.Field::name)
                .filter(field -> table.columns().stream()
                        .noneMatch(column -> dialect.quote(column).equalsIgnoreCase(dialect.quote(field))))
                .map(field -> field.toLowerCase(Locale.ROOT))
                .collect(Collectors.toSet());
    }
}
