package dev.literatim.sink.sql;

import dev.literatim.catalog.StateJson;
import dev.literatim.connector.Finding;
import dev.literatim.connector.Finishing;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sets an application's foreign keys, triggers and unique indexes aside, and brings them back. Each has a note, which
 * is written and erased in the transaction that changes it. Whichever pipeline has the table last restores it.
 */
record Suspensions(Control control) {
    private static final Logger LOG = LoggerFactory.getLogger(Suspensions.class);
    private static final String NOTE = "suspended ";

    /**
     * Strikes from what was found all that must be set aside, and returns that. A trigger that only fills the columns
     * which the source lacks goes on firing.
     */
    List<Suspended> strike(Table table, TargetTable found) {
        SqlSession session = control.session();
        if (!session.dialect().isApplications(table.name())) {
            return List.of();
        }
        Set<String> extra = TableFit.extraColumns(session.dialect(), table, found);
        TriggerReach reach = new TriggerReach(session.inspector(), Set::of);
        List<Suspended> struck = new ArrayList<>();
        List<TargetTable.Trigger> disturbing = found.triggers().stream()
                .filter(trigger -> !reach.onlyFills(table.name(), trigger, extra))
                .toList();
        for (Suspended one : session.dialect().premade(session).orElseThrow().attachments(table.name())) {
            if (one.kind() == Suspended.Kind.FOREIGN_KEY) {
                found.foreignKeys()
                        .removeIf(link ->
                                link.name().equals(one.name()) && link.child().equals(one.table()));
                struck.add(one);
            } else if (one.kind() == Suspended.Kind.GENERATED_ALWAYS) {
                struck.add(one);
            }
            for (TargetTable.Trigger trigger : disturbing) {
                if (one.kind() == Suspended.Kind.TRIGGER && trigger.title().equals("the trigger " + one.name())) {
                    found.triggers().remove(trigger);
                    struck.add(one);
                }
            }
        }
        return struck;
    }

    void suspend(Collection<Suspended> objects) {
        for (Suspended one : new LinkedHashSet<>(objects)) {
            control.session().execute(one.removal());
            new ControlRecords(control).write(note(one), one);
            if (one.kind() != Suspended.Kind.UNIQUE_INDEX) {
                LOG.info("The {} is set aside until the cut-over.", one.description());
            }
        }
    }

    /** Chunks are of different moments, so a value that has moved between rows can be in two of them. */
    void beforeCopy(Table table) {
        Dialect dialect = control.session().dialect();
        if (dialect.isApplications(table.name())) {
            suspend(dialect.premade(control.session()).orElseThrow().uniqueIndexes(table));
        }
    }

    /** An index that the source's rows break stays aside, and the cut-over tries again. */
    void afterCopy(TableName table) {
        SqlSession session = control.session();
        if (!session.dialect().isApplications(table)) {
            return;
        }
        for (Suspended one : read(Set.of(table), "")) {
            if (one.kind() == Suspended.Kind.UNIQUE_INDEX) {
                try {
                    session.lockRetry()
                            .undoing(() -> restoring(one, one.restoration()).forEach(session::execute));
                } catch (SqlSession.Rejected rejected) {
                    LOG.warn(
                            "The {} stays aside, and must be made by the cut-over: {}",
                            one.description(),
                            rejected.answer());
                }
            }
        }
    }

    /** Of all that this pipeline has set aside, and of what another has in these tables. */
    Map<String, List<Finishing.Way>> restorations(Set<TableName> tables, List<Finding> left) {
        Map<String, List<Finishing.Way>> ways = new LinkedHashMap<>();
        for (Suspended one : read(tables, control.pipeline())) {
            String making = one.restoration().get(0);
            if (!control.tables().exists(one.table())
                    || !control.tables().exists(one.parent())
                    || (one.footing() != null
                            && control.session().strings(one.footing()).isEmpty())) {
                left.add(new Finding(
                        Finding.Level.MANUAL,
                        "The " + one.description()
                                + " was set aside, and its tables or columns have since been dropped or renamed.",
                        "If it is still wanted, adapt and run: " + making + ";"));
                continue;
            }
            List<Finishing.Way> own =
                    new ArrayList<>(List.of(new Finishing.Way(restoring(one, one.restoration()), null)));
            if (one.kind() == Suspended.Kind.FOREIGN_KEY) {
                Dialect dialect = control.session().dialect();
                own.add(new Finishing.Way(
                        restoring(
                                one,
                                Stream.concat(
                                                Stream.of(making + " NOT VALID"),
                                                one.restoration().stream().skip(1))
                                        .toList()),
                        SqlFinishing.unvalidated(dialect, one.table(), one.name())));
            }
            ways.put(one.description(), own);
        }
        return ways;
    }

    private List<Suspended> read(Set<TableName> tables, String orPipeline) {
        Set<TableName> names =
                tables.stream().map(control.session().inspector()::canonical).collect(Collectors.toSet());
        return control
                .session()
                .query(
                        "SELECT pipeline, state FROM " + control.table(ControlTable.NOTES)
                                + " WHERE note LIKE ? ORDER BY note",
                        row -> Map.entry(row.getString(1), StateJson.read(row.getString(2), Suspended.class)),
                        NOTE + "%")
                .stream()
                .filter(note -> note.getKey().equals(orPipeline)
                        || names.contains(note.getValue().table()))
                .map(Map.Entry::getValue)
                .distinct()
                // A foreign key may need one of the indexes.
                .sorted(Comparator.comparing(Suspended::kind).reversed().thenComparing(Suspended::description))
                .toList();
    }

    /** The statements that bring it back in this way, unless someone has, and then erase its note. */
    private List<String> restoring(Suspended one, List<String> way) {
        List<String> statements =
                new ArrayList<>(control.session().strings(one.existence()).isEmpty() ? way : List.of());
        statements.add("DELETE FROM " + control.table(ControlTable.NOTES) + " WHERE note = "
                + control.session().dialect().text(note(one)));
        return statements;
    }

    private static String note(Suspended one) {
        return NOTE + UUID.nameUUIDFromBytes(StateJson.write(List.of(one.kind(), one.table(), one.name())));
    }

    List<Suspended> own() {
        return read(Set.of(), control.pipeline());
    }

    /** Leaves it to another pipeline to bring back. */
    void handOver(Suspended one, String pipeline) {
        SqlSession session = control.session();
        session.update(
                "INSERT INTO " + control.table(ControlTable.NOTES) + " VALUES (?, ?, ?)"
                        + session.dialect().orUpdate(List.of("pipeline", "note"), List.of("state")),
                pipeline,
                note(one),
                StateJson.writeText(one));
        session.update(
                "DELETE FROM " + control.own(ControlTable.NOTES) + " AND note = ?", control.pipeline(), note(one));
    }
}
