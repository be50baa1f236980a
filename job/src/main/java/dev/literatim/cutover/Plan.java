package dev.literatim.cutover;

import dev.literatim.bytes.Cursor;
import dev.literatim.capture.CutoverSource;
import dev.literatim.capture.SourceSettings;
import dev.literatim.connector.ApplicationDatabase;
import dev.literatim.connector.Finding;
import dev.literatim.connector.Finishing;
import dev.literatim.encode.Fields;
import dev.literatim.encode.Format;
import dev.literatim.encode.Unfit;
import dev.literatim.mapping.Mapping;
import dev.literatim.schema.Column;
import dev.literatim.schema.DataType;
import dev.literatim.schema.Fill;
import dev.literatim.schema.ForeignKey;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What a cut-over does to the target's tables, in order, and what it leaves to the user. It is made from the source's
 * present definitions.
 */
public final class Plan {

    private final CutoverSource source;
    private final Mapping mapping;
    private final Format format;
    private final Finishing finishing;

    private final List<Task> tasks = new ArrayList<>();
    private final List<Finding> left = new ArrayList<>();

    /** The name is stored, if the target refuses the task. */
    public record Task(String name, List<Finishing.Way> ways) {}

    Plan(
            SourceSettings settings,
            CutoverSource source,
            ApplicationDatabase target,
            Finishing finishing,
            List<TableName> names) {
        this.source = source;
        mapping = settings.policy().mapping();
        format = target.unmappedFormat();
        this.finishing = finishing;
        List<Table> tables = source.definitions(names);
        Map<TableName, Table> mapped =
                tables.stream().map(mapping::table).collect(Collectors.toMap(Table::name, table -> table));
        tables.forEach(this::columns);
        // Last, because MySQL will not alter a column that a foreign key uses.
        tables.forEach(table -> foreignKeys(mapping.table(table), mapped));
        left.addAll(source.leftovers(target, tables));
        left.add(new Finding(
                Finding.Level.MANUAL,
                "Users and their privileges.",
                "Grant the application its rights on the target's tables and sequences, and run ANALYZE there."));
    }

    public List<Task> tasks() {
        return tasks;
    }

    List<Finding> left() {
        return left;
    }

    private void columns(Table table) {
        Table mapped = mapping.table(table);
        Set<String> stamping = source.stampedColumns(table.name());
        List<Finishing.Automatic> stamped = new ArrayList<>();
        add("removal of the job's own indexes from " + mapped.name(), finishing.tidy(mapped));
        for (Column column : mapped.columns()) {
            String own = table.column(column.id()).name();
            String name = mapped.name() + "." + column.name();
            Finishing.Automatic automatic = new Finishing.Automatic(
                    column, constant(mapped, column), stamping.contains(own) && !mapping.hides(table.name(), own));
            if (column.autoIncrement()) {
                add("counter of " + name, finishing.counter(mapped, column, source.counter(table.name())));
            } else if (automatic.constant() != null || column.defaultText() != null) {
                finishing
                        .initial(mapped, automatic)
                        .ifPresentOrElse(
                                ways -> add("default of " + name, ways),
                                () -> leave(
                                        "The default of " + name + ", which is " + column.defaultText() + ".",
                                        "Give the column its counterpart in the target."));
            }
            if (automatic.stamped()) {
                stamped.add(automatic);
            }
        }
        add("on-update times of " + mapped.name(), stamped.isEmpty() ? List.of() : finishing.stamps(mapped, stamped));
        add("checks of " + mapped.name(), finishing.checks(mapped));
    }

    // An ENUM that may not be null has its first label for a default, even in strict mode.
    private Fields.@Nullable Field constant(Table mapped, Column column) {
        if (column.fill() instanceof Fill.Constant constant
                && (column.defaultText() != null || column.type().base() == DataType.ENUM)) {
            try {
                return Fields.readLine(new Cursor(format.cellEncoder(mapped.name(), column, source::transcoder)
                                .encode(constant.cell())))
                        .get(0);
            } catch (Unfit unfit) {
                return null;
            }
        }
        return null;
    }

    private void foreignKeys(Table table, Map<TableName, Table> all) {
        for (ForeignKey key : table.foreignKeys()) {
            String name = "foreign key " + key.name() + " of " + table.name();
            Table parent = all.get(key.parent());
            if (parent == null || key.columns().isEmpty()) {
                leave(
                        "The " + name + ", since the pipeline does not copy the values of " + key.parent()
                                + " that it refers to.",
                        "Create it once the target has them.");
            } else {
                finishing
                        .foreignKey(table, key, parent)
                        .ifPresentOrElse(
                                ways -> add(name, ways),
                                () -> leave(
                                        "The " + name + ", since it refers to columns of " + key.parent()
                                                + " that are not unique.",
                                        "Make them unique and create it, or enforce it with a trigger."));
            }
        }
    }

    private void add(String name, List<Finishing.Way> ways) {
        if (!ways.isEmpty()) {
            tasks.add(new Task(name, ways));
        }
    }

    private void leave(String what, String fix) {
        left.add(new Finding(Finding.Level.MANUAL, what, fix));
    }
}
