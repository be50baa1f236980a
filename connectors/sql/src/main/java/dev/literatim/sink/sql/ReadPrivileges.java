package dev.literatim.sink.sql;

import dev.literatim.catalog.CatalogChange;
import dev.literatim.catalog.GhostNames;
import dev.literatim.schema.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Remembers who could read a table that has given up its name, and closes the next table of that name to everyone else.
 * Default privileges would otherwise show its readers what policies or a REVOKE had hidden. It serves one change.
 */
final class ReadPrivileges {
    private static final Logger LOG = LoggerFactory.getLogger(ReadPrivileges.class);
    private static final String NOTE = "guards";

    private final Control control;
    private final ControlRecords notes;
    private final Replacement replacement;
    private final CatalogChange change;
    private final List<Vacated> vacated = new ArrayList<>();

    record Vacated(TableName name, Replacement.Guard guard) {}

    /** The change has been mapped and recorded. */
    ReadPrivileges(Control control, CatalogChange change) {
        this.control = control;
        this.change = change;
        notes = new ControlRecords(control);
        replacement = control.tables().replacement();
        notes.read(NOTE, Vacated[].class).ifPresent(all -> vacated.addAll(List.of(all)));
    }

    /** The table is about to be dropped or renamed. */
    void vacate(TableName name) {
        replacement.guardOf(name).ifPresent(guard -> {
            vacated.removeIf(one -> one.name().equals(name));
            vacated.add(new Vacated(name, guard));
            notes.write(NOTE, vacated);
        });
    }

    /** The table that gave up this name has it again. */
    void forget(TableName name) {
        if (vacated.removeIf(one -> one.name().equals(name))) {
            notes.write(NOTE, vacated);
        }
    }

    /** A table has just been given this name. */
    void enter(TableName name) {
        Optional<Vacated> former =
                vacated.stream().filter(one -> one.name().equals(name)).findFirst();
        if (former.isPresent()) {
            if (replacement.restrict(name, former.get().guard())) {
                LOG.warn(
                        "{} is another table now. The earlier one was closed to some readers, so this one is too, until you give it policies and grants of its own.",
                        name);
            }
            forget(name);
        }
        originals(name)
                .forEach(model -> replacement.guardOf(model).ifPresent(guard -> replacement.restrict(name, guard)));
    }

    /** The tables whose rows this one may hold for an online schema change, which goes by the source's names. */
    private List<TableName> originals(TableName name) {
        if (GhostNames.originals(name).isEmpty()) {
            return List.of();
        }
        return change.changed().stream()
                .filter(table -> table.name().equals(name))
                .flatMap(table -> control.tableStates(" AND table_id = " + table.id()).stream())
                .flatMap(table -> GhostNames.originals(table.name()).stream())
                .map(control.mapped().mapping().naming()::table)
                .toList();
    }
}
