package dev.literatim.ddl;

import dev.literatim.schema.Column;
import dev.literatim.schema.ForeignKey;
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
    static List<ForeignKey> after(Table before, Table table, Edits edits) {
        if (!table.engine().equals("innodb")) {
            return List.of();
        }
        for (Edits.Drop drop : edits.drops) {
            if (drop.what() == Edits.Dropped.FOREIGN_KEY
                    && !drop.ifExists()
                    && !has(before.foreignKeys(), drop.name())) {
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
        int number = before.foreignKeys().stream()
                .mapToInt(key -> generatedNumber(key, before.name()))
                .max()
                .orElse(0);
        for (Edits.ForeignKeySpec spec : edits.foreignKeys) {
            String name = spec.name() == null ? table.name().table() + GENERATED + ++number : spec.name();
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
                        ? new ForeignKey(
                                name.table() + GENERATED + key.name().substring(stem.length()),
                                key.columns(),
                                key.parent(),
                                key.parentColumns(),
                                key.onDelete(),
                                key.onUpdate())
                        : key)
                .toList());
    }

    private static int generatedNumber(ForeignKey key, TableName table) {
        Matcher number = Pattern.compile(Pattern.quote(table.table() + GENERATED) + "(\\d{1,9})")
                .matcher(key.name());
        return number.matches() ? Integer.parseInt(number.group(1)) : 0;
    }

    private static boolean has(List<ForeignKey> keys, String name) {
        return keys.stream().anyMatch(key -> key.name().equalsIgnoreCase(name));
    }
}
