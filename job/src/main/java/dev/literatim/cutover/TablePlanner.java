package dev.literatim.cutover;

import static java.util.Objects.requireNonNull;

import dev.literatim.bytes.Cursor;
import dev.literatim.capture.CutoverSource;
import dev.literatim.connector.ApplicationDatabase.Omission;
import dev.literatim.connector.Finding;
import dev.literatim.connector.Finishing;
import dev.literatim.connector.Finishing.Automatic;
import dev.literatim.connector.Formula;
import dev.literatim.connector.Leftover;
import dev.literatim.ddl.TableClauses;
import dev.literatim.encode.Fields;
import dev.literatim.encode.Unfit;
import dev.literatim.schema.Collation;
import dev.literatim.schema.Column;
import dev.literatim.schema.DataType;
import dev.literatim.schema.Fill;
import dev.literatim.schema.Table;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Adds to a plan all that concerns one table by itself. */
final class TablePlanner {
    private final Planner planner;
    private final CutoverSource source;
    private final Finishing finishing;
    private final Plan plan;
    private final Table table;
    private final Table mapped;
    private final TableClauses clauses;
    private final List<Automatic> columns;
    private final Set<Integer> triggered;
    private @Nullable Map<Integer, Omission> omissions;

    TablePlanner(Planner planner, Plan plan, Table table) {
        this.planner = planner;
        this.plan = plan;
        this.table = table;
        source = planner.source();
        finishing = planner.finishing();
        mapped = planner.mapping().table(table);
        clauses = source.clauses(table.name());
        triggered = source.filledByTriggers(table).stream().map(Column::id).collect(Collectors.toSet());
        Set<String> stamping = source.stampedColumns(table.name());
        columns = mapped.columns().stream()
                .map(column -> new Automatic(
                        column,
                        constant(column),
                        stamping.contains(ownName(column)) && !planner.mapping().hides(table.name(), ownName(column)),
                        clauses.comments().getOrDefault(ownName(column), "")))
                .toList();
        plan.add("removal of the job's own indexes from " + mapped.name(), finishing.tidy(mapped));
    }

    private String ownName(Column column) {
        return table.column(column.id()).name();
    }

    private String name(Column column) {
        return mapped.name() + "." + column.name();
    }

    private Omission omission(Column column) {
        omissions = omissions == null ? planner.target().omissions(mapped) : omissions;
        return requireNonNull(omissions.get(column.id()));
    }

    private Formula formula(TableClauses.Clause clause) {
        return new Formula(clause, table, mapped, planner.mapping());
    }

    // An ENUM that may not be null has its first label for a default, even in strict mode.
    private Fields.@Nullable Field constant(Column column) {
        if (column.fill() instanceof Fill.Constant constant
                && (column.defaultText() != null || column.type().base() == DataType.ENUM)) {
            try {
                return Fields.readLine(new Cursor(planner.target()
                                .format()
                                .cellEncoder(mapped.name(), column, source::transcoder)
                                .encode(constant.cell())))
                        .get(0);
            } catch (Unfit unfit) {
                return null;
            }
        }
        return null;
    }

    /**
     * Adds only what an INSERT would fail without. Returns the other columns that the source fills by itself, and the
     * target does not.
     */
    List<String> asApplications() {
        List<String> unfilled = new ArrayList<>();
        for (Automatic automatic : columns) {
            Column column = automatic.column();
            Omission omission = omission(column);
            boolean number = Set.of(DataType.Family.INTEGER, DataType.Family.DECIMAL)
                    .contains(column.type().family());
            if ((omission == Omission.COUNTED && number) || (column.autoIncrement() && omission != Omission.FILLED)) {
                counter(automatic);
                continue;
            }
            if (column.autoIncrement() || (number && mapped.keyColumns().equals(List.of(column)))) {
                plan.add("counter of " + name(column), finishing.namesake(mapped, column, next(column)));
            }
            TableClauses.Clause generated = clauses.generated().get(ownName(column));
            // No schema relies on the first label that an ENUM without a default takes.
            boolean onlyLabel = automatic.constant() != null && column.defaultText() == null && generated == null;
            if (omission == Omission.REJECTED && !onlyLabel) {
                filling(automatic);
            } else if (omission == Omission.NULL && generated != null) {
                leaveGenerated(column, generated, "the application's schema has a plain one");
            } else if (omission == Omission.NULL && column.defaultText() != null) {
                unfilled.add(name(column));
                continue;
            }
            if (automatic.stamped() && !planner.target().setsOnUpdate(mapped, column)) {
                unfilled.add(name(column));
            }
        }
        return unfilled;
    }

    /** The pipeline has recorded it with the ids of its own columns. */
    void asOwn(Table recorded) {
        if (!planner.caseSensitive()) {
            Table copy = planner.mapping().table(recorded);
            plan.add(
                    "comparison without case in " + mapped.name(),
                    finishing.ignoringCase(
                            copy,
                            copy.columns().stream()
                                    .filter(column -> ignoresCase(recorded, recorded.column(column.id())))
                                    .toList()));
        }
        plan.add("comments of " + mapped.name(), finishing.comments(mapped, clauses.comment(), columns));
        columns.forEach(this::filling);
        List<Automatic> stamped = columns.stream().filter(Automatic::stamped).toList();
        plan.add(
                "on-update times of " + mapped.name(),
                stamped.isEmpty() ? List.of() : finishing.stamps(mapped, stamped));
        plan.add("checks of " + mapped.name(), finishing.checks(mapped));
        clauses.checks().forEach(this::check);
    }

    /** Has the target give a new row what the source gives it in this column. */
    private void filling(Automatic automatic) {
        Column column = automatic.column();
        TableClauses.Clause generated = clauses.generated().get(ownName(column));
        if (column.autoIncrement()) {
            counter(automatic);
        } else if (generated != null) {
            generated(automatic, generated);
        } else if (automatic.constant() != null || column.defaultText() != null) {
            initial(automatic)
                    .ifPresentOrElse(ways -> plan.add("default of " + name(column), ways), () -> leaveDefault(column));
        } else if (triggered.contains(column.id()) && omission(column) == Omission.REJECTED) {
            leave(column, "The value of " + name(column) + ", which a trigger of the source's gives.");
        } else if (column.generatedFrom() != null) {
            leave(column, "The value of " + name(column) + ", which the source keeps for its system versioning.");
        }
    }

    /** An ENUM is looked up by its labels without case too, but would then store them as they were given. */
    private boolean ignoresCase(Table recorded, Column column) {
        Collation collation = column.type().collation();
        return collation != null
                && collation.ignoresCase()
                && !planner.mapping().hides(recorded.name(), column.name())
                && (column.type().family() == DataType.Family.TEXT
                        || (column.type().family() == DataType.Family.ENUM
                                && recorded.indexes().stream()
                                        .anyMatch(index -> index.ordinary()
                                                && recorded.columnsOf(index).contains(column))));
    }

    private void counter(Automatic automatic) {
        plan.add(
                "counter of " + name(automatic.column()),
                finishing.counter(mapped, automatic, next(automatic.column())));
    }

    private BigInteger next(Column column) {
        return column.autoIncrement() ? source.counter(table.name()) : BigInteger.ONE;
    }

    private Optional<List<Finishing.Way>> initial(Automatic automatic) {
        return finishing
                .initial(mapped, automatic)
                .or(() -> Optional.ofNullable(clauses.defaults().get(ownName(automatic.column())))
                        .flatMap(clause ->
                                finishing.computedDefault(formula(clause), automatic.column(), source::evaluate)));
    }

    private void leaveDefault(Column column) {
        leave(column, "The default of " + name(column) + ", which is " + column.defaultText() + ".");
        Optional.ofNullable(clauses.defaults().get(ownName(column)))
                .ifPresent(clause -> keep("the default of " + table.name() + "." + clause.name(), "MODIFY", clause));
    }

    private void generated(Automatic automatic, TableClauses.Clause clause) {
        Column column = automatic.column();
        Formula formula = formula(clause);
        formula.column(clause.name())
                .flatMap(unmasked -> finishing.generated(formula, automatic))
                .ifPresentOrElse(
                        ways -> plan.add("generated column " + name(column), ways),
                        () -> leaveGenerated(column, clause, "the target cannot be shown to compute the same"));
    }

    private void leaveGenerated(Column column, TableClauses.Clause clause, String reason) {
        leave(column, "The generated column " + name(column) + ", since " + reason + ".");
        keep("the generated column " + table.name() + "." + clause.name(), "MODIFY", clause);
    }

    private void check(TableClauses.Clause clause) {
        String name = "CHECK constraint " + clause.name() + " of " + mapped.name();
        Optional<List<Finishing.Way>> translated =
                clause.enforced() ? finishing.check(formula(clause)) : Optional.empty();
        translated.ifPresentOrElse(ways -> plan.add(name, ways), () -> {
            plan.leave(
                    "The " + name
                            + (clause.enforced()
                                    ? ", since the target cannot be shown to judge rows alike."
                                    : ", which the source does not enforce."),
                    "Add its counterpart in the target.");
            plan.leftovers()
                    .add(Leftover.in(
                            table.name(),
                            "the CHECK constraint " + clause.name() + " of " + table.name(),
                            "ADD",
                            clause.definition().startsWith("CONSTRAINT")
                                    ? clause.definition()
                                    : "CHECK " + clause.text()));
        });
    }

    private void keep(String what, String verb, TableClauses.Clause clause) {
        plan.leftovers().add(Leftover.in(table.name(), what, verb, clause.definition()));
    }

    /** For a value that the source gives by itself, and the target does not, unless the user has seen to that. */
    private void leave(Column column, String what) {
        if (omission(column) == Omission.REJECTED) {
            plan.left()
                    .add(
                            new Finding(
                                    Finding.Level.PROBLEM,
                                    what + " An INSERT that leaves the column out would fail.",
                                    "Give the column a default or a BEFORE INSERT trigger in the target, or let it be null. Then run cutover again."));
        } else if (omission(column) == Omission.NULL) {
            plan.leave(what, "Give the column its counterpart in the target. Until then it is null in new rows.");
        }
    }
}
