package dev.literatim.sink.sql;

import dev.literatim.catalog.Catalog;
import dev.literatim.catalog.TableState;
import dev.literatim.schema.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Remembers which table was last renamed away from each name that is still free, so that a swap in two statements is
 * known for one. It serves one change.
 */
final class VacatedNames {
    private static final String NOTE = "departures";

    private final ControlRecords notes;
    private final Catalog catalog;
    private final List<Departure> vacatedNames = new ArrayList<>();

    record Departure(TableName name, long table) {}

    /** The catalog is as it was before the change. */
    VacatedNames(Control control, Catalog catalog) {
        this.catalog = catalog;
        notes = new ControlRecords(control);
        notes.read(NOTE, Departure[].class).ifPresent(all -> vacatedNames.addAll(List.of(all)));
    }

    void leave(TableName name) {
        TableState table = catalog.find(name);
        if (table != null) {
            vacatedNames.removeIf(one -> one.name().equals(name)
                    || one.table() == table.id()
                    || catalog.withId(one.table()).isEmpty());
            vacatedNames.add(new Departure(name, table.id()));
            notes.write(NOTE, vacatedNames);
        }
    }

    /** The name is no longer free. Gives the table that left it, if the pipeline still has that. */
    Optional<TableState> take(TableName name) {
        Optional<Departure> last =
                vacatedNames.stream().filter(one -> one.name().equals(name)).findFirst();
        last.ifPresent(one -> {
            vacatedNames.remove(one);
            notes.write(NOTE, vacatedNames);
        });
        return last.flatMap(one -> catalog.withId(one.table()));
    }
}
