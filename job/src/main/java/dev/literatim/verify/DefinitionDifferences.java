package dev.literatim.verify;

import dev.literatim.schema.Column;
import dev.literatim.schema.ColumnType;
import dev.literatim.schema.DataType;
import dev.literatim.schema.ForeignKey;
import dev.literatim.schema.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Says how the source's definition of a table differs from the pipeline's, in all that decides what its rows are. It
 * shows no default and no label, which may be hidden values.
 */
final class DefinitionDifferences {
    private DefinitionDifferences() {}

    /** Empty if they agree. A table that one side lacks is null there. */
    static List<String> between(@Nullable Table source, @Nullable Table ours) {
        if (source == null || ours == null) {
            return source == null && ours == null
                    ? List.of()
                    : List.of(source == null ? "the source no longer has it" : "the pipeline does not have it");
        }
        if (!names(source.columns()).equals(names(ours.columns()))) {
            return List.of("the source has the columns " + names(source.columns()) + ", and the pipeline "
                    + names(ours.columns()));
        }
        List<String> differences = new ArrayList<>();
        for (int i = 0; i < source.columns().size(); i++) {
            Column theirs = source.columns().get(i);
            Column own = ours.columns().get(i);
            if (!words(theirs).equals(words(own))) {
                differences.add("%s is %s in the source, and %s in the pipeline"
                        .formatted(theirs.name(), words(theirs), words(own)));
            } else if (!labels(theirs.type()).equals(labels(own.type()))) {
                differences.add(theirs.name() + " has other labels in the source");
            }
        }
        if (!keys(source).equals(keys(ours))) {
            differences.add("the source has the keys " + keys(source) + ", and the pipeline " + keys(ours));
        }
        return differences;
    }

    private static List<String> names(List<Column> columns) {
        return columns.stream().map(Column::name).toList();
    }

    private static String words(Column column) {
        ColumnType type = column.type();
        // An integer's width changes nothing unless it is filled with zeros, and servers differ on whether they show
        // it.
        int length = type.family() == DataType.Family.INTEGER && !type.zerofill() ? 0 : type.length();
        String size = IntStream.of(length, type.scale())
                .filter(figure -> figure > 0)
                .mapToObj(Integer::toString)
                .collect(Collectors.joining(","));
        return type.base().sqlName()
                + (size.isEmpty() ? "" : "(" + size + ")")
                + (type.unsigned() ? " unsigned" : "")
                + (type.zerofill() ? " zerofill" : "")
                + (type.collation() == null ? "" : " " + type.collation().name())
                + (column.generatedFrom() == null ? "" : " generated")
                + (column.nullable() ? "" : " not null");
    }

    /** The server shows a label's four-byte characters, and its bytes that are not text, as question marks. */
    private static List<String> labels(ColumnType type) {
        return type.members().stream()
                .map(label ->
                        type.charset().equals("binary") ? "" : label.replaceAll("[?\\x{10000}-\\x{10FFFF}]+", "?"))
                .toList();
    }

    /** Those that identify rows or change them. A plain index does neither. */
    private static Set<String> keys(Table table) {
        Set<String> keys = new TreeSet<>();
        table.indexes().stream()
                .filter(index -> index.unique() && index.onColumnsOnly())
                .forEach(index -> keys.add(lowerCase(index.kind()) + " " + names(table.columnsOf(index))));
        table.foreignKeys().stream()
                .filter(ForeignKey::cascades)
                .forEach(key -> keys.add("foreign %s on delete %s on update %s"
                        .formatted(names(table.columnsOf(key)), lowerCase(key.onDelete()), lowerCase(key.onUpdate()))));
        return keys;
    }

    private static String lowerCase(Enum<?> word) {
        return word.name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }
}
