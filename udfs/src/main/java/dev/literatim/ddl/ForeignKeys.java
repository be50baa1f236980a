package dev.literatim.ddl;

import dev.literatim.schema.Column;
import dev.literatim.schema.ForeignKey;
import dev.literatim.schema.ServerVersion;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Works out a table's foreign keys after a statement. */
final class ForeignKeys {
    private static final String GENERATED = "_ibfk_";

    private ForeignKeys() {}

    /** The table has the new columns. */
    static List<ForeignKey> after(Table before, Table table, Edits edits, ServerVersion server) {
        if (!table.engine().equals("innodb")) {
            return List.of();
        }
        for (Edits.Drop drop : edits.drops) {
            if (needsItsKey(drop, before, server) && !has(before.foreignKeys(), drop.name())) {
                throw new DdlException("there is no foreign key " + drop.name());
            }
        }
        List<ForeignKey> keys = new ArrayList<>();
        for (ForeignKey key : before.foreignKeys()) {
            if (!edits.drops(Edits.Dropped.FOREIGN_KEY, key.name())
                    && !edits.drops(Edits.Dropped.CONSTRAINT, key.name())) {
                keys.add(carriedOver(key, before, table));
            }
        }
        String stem = server.namesForeignKeysPerTable() ? "" : before.name().table() + GENERATED;
        int number = before.foreignKeys().stream()
                .mapToInt(key -> generatedNumber(key, stem))
                .max()
                .orElse(0);
        for (Edits.ForeignKeySpec spec : edits.foreignKeys) {
            String name = spec.name() == null ? stem + ++number : spec.name();
            if (!spec.index().ifNotExists() || !has(keys, name)) {
                keys.add(new ForeignKey(
                        name,
                        spec.columns().stream()
                                .map(column -> Reshaping.column(table, column).id())
                                .toList(),
                        spec.parent(),
                        spec.parentColumns(),
                        spec.onDelete(),
                        spec.onUpdate()));
            }
        }
        return inServerOrder(keys);
    }

    /**
     * Whether a drop that finds no foreign key shows the catalog to be wrong. A key from before MariaDB 12.1 no longer
     * takes its table's new name there, as it does in {@link #renamed}, so it may be known here by another.
     */
    private static boolean needsItsKey(Edits.Drop drop, Table before, ServerVersion server) {
        boolean mayBeMisnamed = server.namesForeignKeysPerTable()
                && (drop.what() == Edits.Dropped.FOREIGN_KEY || drop.what() == Edits.Dropped.CONSTRAINT)
                && drop.name().contains(GENERATED)
                && before.foreignKeys().stream().anyMatch(key -> key.name().contains(GENERATED));
        return mayBeMisnamed || (drop.what() == Edits.Dropped.FOREIGN_KEY && !drop.ifExists());
    }

    private static ForeignKey carriedOver(ForeignKey key, Table before, Table table) {
        if (key.columns().stream().anyMatch(id -> table.findColumn(id).isEmpty())) {
            throw new DdlException("it drops a column of the foreign key " + key.name());
        }
        if (!key.parent().equals(before.name())) {
            return key;
        }
        return key.referringTo(
                key.parent(),
                key.parentColumns().stream()
                        .map(name -> before.findColumn(name)
                                .flatMap(column -> table.findColumn(column.id()))
                                .map(Column::name)
                                .orElse(name))
                        .toList());
    }

    /** InnoDB follows foreign keys in the order of their names, which decides between two that reach one row. */
    private static List<ForeignKey> inServerOrder(List<ForeignKey> keys) {
        return keys.stream().sorted(Comparator.comparing(ForeignKey::name)).toList();
    }

    static List<ForeignKey> renamed(Table table, TableName name) {
        String stem = table.name().table() + GENERATED;
        return inServerOrder(table.foreignKeys().stream()
                .map(key -> key.name().startsWith(stem)
                        ? key.named(name.table() + GENERATED + key.name().substring(stem.length()))
                        : key)
                .toList());
    }

    private static int generatedNumber(ForeignKey key, String stem) {
        Matcher number = Pattern.compile(Pattern.quote(stem) + "(\\d{1,9})").matcher(key.name());
        return number.matches() ? Integer.parseInt(number.group(1)) : 0;
    }

    private static boolean has(List<ForeignKey> keys, String name) {
        return keys.stream().anyMatch(key -> key.name().equalsIgnoreCase(name));
    }
}
