package dev.literatim.source.mysql.binlog;

import static java.util.stream.Collectors.joining;

import dev.literatim.capture.SourceSettings;
import dev.literatim.catalog.Cascade;
import dev.literatim.catalog.TableFilter;
import dev.literatim.catalog.TableState;
import dev.literatim.ddl.Statement;
import dev.literatim.follow.CatalogEditor;
import dev.literatim.follow.TableLifecycle;
import dev.literatim.position.Gtid;
import dev.literatim.position.GtidSet;
import dev.literatim.query.SourceCharacterSets;
import dev.literatim.query.SourceSql;
import dev.literatim.schema.Engine;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.TableName;
import dev.literatim.source.mysql.server.Lookups;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Judges the changes whose rows are not logged under the tables that got them: those logged as a statement, and those
 * through a MERGE table. A pending table's copy will hold such a change, which is what makes a new copy the remedy. It
 * belongs to the follower's thread.
 */
final class IndirectWrites {
    private final SourceSettings settings;
    private final CatalogEditor editor;
    private final TableLifecycle lifecycle;
    private final Lookups source;
    private final SourceCharacterSets charsets;
    /** The source's answers are cached until the log has DDL that could change them. */
    private final Set<TableName> withoutTriggers = new HashSet<>();

    private final Set<TableName> baseTables = new HashSet<>();
    private final Map<TableName, Optional<List<TableName>>> unions = new HashMap<>();
    private final Map<String, Boolean> functions = new HashMap<>();
    private List<TableState> myIsam = List.of();
    private long myIsamRevision = -1;

    /** How a statement can reach tables that it does not name, and what would show that it does not. */
    private record Doubt(String cause, String remedy) {}

    IndirectWrites(
            SourceSettings settings,
            CatalogEditor editor,
            TableLifecycle lifecycle,
            Lookups source,
            SourceCharacterSets charsets) {
        this.settings = settings;
        this.editor = editor;
        this.lifecycle = lifecycle;
        this.source = source;
        this.charsets = charsets;
    }

    void followed(Statement ddl) {
        Predicate<TableName> changed = name -> redefines(ddl, name);
        withoutTriggers.removeIf(changed.or(unused -> ddl instanceof Statement.TriggerChange));
        baseTables.removeIf(changed);
        unions.keySet().removeIf(changed);
    }

    private static boolean redefines(Statement statement, TableName name) {
        return !(statement instanceof Statement.Truncate
                        || (statement instanceof Statement.CreateTable create && create.ifNotExists()))
                && (LogScan.reaches(statement, Set.of(name))
                        || (statement instanceof Statement.DropViews drop
                                && drop.names().contains(name)));
    }

    /** The position is the one before the statement's transaction. */
    void loggedAsText(Statement.RowChange change, Gtid gtid, GtidSet position) {
        // A ghost table that is not included is let go, and its original is copied after the cut-over.
        change.tables().stream()
                .filter(name -> lifecycle.find(name) != null
                        && !settings.policy().filter().includes(name))
                .forEach(name -> lifecycle.readAfresh(name, "a change was logged as a statement"));
        List<TableState> named = change.tables().stream()
                .map(lifecycle::find)
                .filter(Objects::nonNull)
                .toList();
        List<TableState> others = editor.catalog().tables().stream()
                .filter(table -> table.inStep()
                        && !named.contains(table)
                        && (change.databases() == null
                                || new Interest(settings.policy().filter(), editor.catalog())
                                        .watchesAnyIn(change.databases())
                                || change.databases().contains(table.name().database())))
                .toList();
        Optional<Doubt> doubt =
                others.isEmpty() && lifecycle.rowStates().noneStoresRows() ? Optional.empty() : doubt(change, position);
        List<TableName> missed =
                named.stream().filter(TableState::inStep).map(TableState::name).toList();
        if (missed.isEmpty() && (doubt.isEmpty() || others.isEmpty())) {
            // The copies of pending tables will hold the change, but their row states would not.
            Stream.concat(editor.catalog().tables().stream(), editor.catalog().scope().outside().stream())
                    .filter(table -> change.tables().contains(table.name()) || (doubt.isPresent() && !table.inStep()))
                    .forEach(table -> lifecycle.rowStates().lose(table.id()));
            return;
        }
        String tables = doubt.isPresent()
                ? Stream.concat(missed.stream(), others.stream().map(TableState::name))
                        .map(name -> "'" + TableFilter.inDatabase(name.database(), "*") + "'")
                        .distinct()
                        .collect(joining(" "))
                : list(missed, " ");
        throw new Refusal(
                        "A change to %s was logged as a statement and not as rows (at %s), so its values are not in the binlog.%s%n%sMake every session use binlog_format=ROW. Then run: literatim recopy %s"
                                .formatted(
                                        change.tables().isEmpty()
                                                ? "tables that cannot be told from its text"
                                                : list(change.tables(), ", "),
                                        gtid,
                                        doubt.map(one -> " It may have changed other tables too, since " + one.cause()
                                                        + ".")
                                                .orElse(""),
                                        doubt.filter(unused -> missed.isEmpty())
                                                .map(Doubt::remedy)
                                                .orElse(""),
                                        tables))
                .about(doubt.isPresent() ? List.of() : missed);
    }

    private static String list(List<TableName> tables, String separator) {
        return tables.stream().map(TableName::toString).collect(joining(separator));
    }

    private Optional<Doubt> doubt(Statement.RowChange change, GtidSet position) {
        if (change.references().called().stream()
                .anyMatch(word -> functions.computeIfAbsent(word, source::mayBeStoredFunction))) {
            return because("it calls a stored function");
        }
        if (change.emptiesTable()
                && source.engine(change.tables().get(0))
                        .filter("memory"::equals)
                        .isPresent()
                && !source.hasTriggers(change.tables().get(0)).orElse(false)) {
            return Optional.empty();
        }
        Set<TableName> asked = new HashSet<>();
        for (TableName name : Stream.concat(change.tables().stream(), change.references().read().stream())
                .toList()) {
            if (!baseTables.contains(name) && lifecycle.find(name) == null && !inSystemSchema(name)) {
                if (source.engine(name)
                        .filter(engine -> !engine.isEmpty() && Engine.of(engine) != Engine.MERGE)
                        .isEmpty()) {
                    return Optional.of(new Doubt(
                            name + " is a view or a MERGE table, is gone, or is hidden from this user",
                            granting(name)));
                }
                asked.add(name);
            }
        }
        for (TableName name : change.tables()) {
            if (Cascade.from(editor.catalog(), name).stream()
                    .flatMap(cascade -> cascade.closure(editor.catalog()).stream())
                    .anyMatch(cascade -> editor.catalog().get(cascade.child()).inStep()
                            || lifecycle.rowStates().of(cascade.child()) != null)) {
                return because("a foreign key cascades from " + name);
            }
            if (!withoutTriggers.contains(name) && !inSystemSchema(name)) {
                Optional<Boolean> triggers = source.hasTriggers(name);
                if (triggers.isEmpty()) {
                    return Optional.of(
                            new Doubt("this user may not see whether " + name + " has triggers", granting(name)));
                } else if (triggers.get()) {
                    return because(name + " has a trigger");
                }
                asked.add(name);
            }
        }
        // The source has answered for the present, which holds for the statement only if no DDL lies between.
        Optional<Gtid> between = asked.isEmpty()
                ? Optional.empty()
                : LogScan.firstOf(
                        settings,
                        position.toPosition(),
                        source.logged(),
                        later -> asked.stream().anyMatch(name -> redefines(later, name) || retriggers(later, name)));
        if (between.isPresent()) {
            return because("triggers or its tables have been changed since, at " + between.get());
        }
        baseTables.addAll(asked);
        withoutTriggers.addAll(change.tables());
        return Optional.empty();
    }

    /**
     * Whether the table is in the mysql schema, which can have no triggers. Managed services log statements on such
     * tables, and hide them from their users.
     */
    private static boolean inSystemSchema(TableName name) {
        return name.database().equals("mysql");
    }

    private static boolean retriggers(Statement statement, TableName name) {
        return statement instanceof Statement.TriggerChange change
                && change.database().equals(name.database());
    }

    private static Optional<Doubt> because(String cause) {
        return Optional.of(new Doubt(cause, ""));
    }

    private String granting(TableName name) {
        return "If %s is a plain table without triggers, let this user see that, and run again: GRANT TRIGGER ON %s.* TO %s;%nOtherwise: "
                .formatted(name, SourceSql.name(name.database()), source.account());
    }

    /** Whether the pipeline has tables that can lie beneath a MERGE table. */
    private boolean mayUnderlieMerge() {
        if (myIsamRevision != editor.revision()) {
            myIsamRevision = editor.revision();
            myIsam = editor.catalog().tables().stream()
                    .filter(table -> table.inStep() && table.table().engine().equals("myisam"))
                    .toList();
        }
        return !myIsam.isEmpty();
    }

    /** A transaction has rows for a table outside the pipeline. */
    void loggedElsewhere(TableMap map, Gtid gtid) {
        if (!mayUnderlieMerge()) {
            return;
        }
        Optional<List<TableName>> union = unions.computeIfAbsent(map.name(), source::beneath);
        if (union.isEmpty()) {
            // A MERGE table's underlying tables have exactly its columns.
            myIsam.stream()
                    .filter(table -> new TableMapCheck(table.table(), map.columns(), charsets)
                            .difference()
                            .isEmpty())
                    .forEach(table -> lifecycle.loseRows(
                            table, map.name() + ", which is gone, may have been a MERGE table over it"));
            return;
        }
        List<TableName> missed = myIsam.stream()
                .map(TableState::name)
                .filter(union.get()::contains)
                .toList();
        if (!missed.isEmpty()) {
            throw new Refusal(
                            "A change was made through the MERGE table %s (at %s), and the binlog does not say which of %s got it.%nWrite to those tables directly, or leave them out with --exclude. Then run: literatim recopy %s"
                                    .formatted(map.name(), gtid, list(union.get(), ", "), list(missed, " ")))
                    .about(missed);
        }
    }
}
