package dev.literatim.sink.sql;

import dev.literatim.catalog.Catalog;
import dev.literatim.schema.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Remembers who could read a table that has given up its name, and closes the next table of that name to everyone else.
 * Default privileges would otherwise show its readers what policies or a REVOKE had hidden. It serves one change.
 */
final class Guards {
    private static final Logger LOG = LoggerFactory.getLogger(Guards.class);
    private static final String NOTE = "guards";

    /** What gh-ost and pt-online-schema-change call the table that they fill with another's rows. */
    private static final Pattern GHOST = Pattern.compile("(?s)_(.+)_(?:gho|new)");

    private final Notes notes;
    private final Replacement replacement;
    private final Catalog catalog;
    private final List<Vacated> vacated = new ArrayList<>();

    record Vacated(TableName name, Replacement.Guard guard) {}

    Guards(Control control, Catalog catalog) {
        this.catalog = catalog;
        notes = new Notes(control);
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
        Matcher ghost = GHOST.matcher(name.table());
        // pt-online-schema-change puts more underscores in front while the name is taken.
        for (String stem = ghost.matches() ? "_" + ghost.group(1) : ""; stem.startsWith("_"); ) {
            stem = stem.substring(1);
            TableName model = new TableName(name.database(), stem);
            if (catalog.find(model) != null) {
                replacement.guardOf(model).ifPresent(guard -> replacement.restrict(name, guard));
            }
        }
    }
}
