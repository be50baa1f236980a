package dev.literatim.ddl;

import dev.literatim.schema.Collation;
import dev.literatim.schema.ColumnType;
import dev.literatim.schema.DataType;
import java.util.List;

/**
 * A type as it was declared, before the table's default character set is known.
 *
 * @param declared its length may still be that of TEXT(n) or BLOB(n)
 * @param serial SERIAL, which also stands for NOT NULL AUTO_INCREMENT UNIQUE
 */
record TypeSpec(ColumnType declared, CollationChoice collation, List<Literal> labels, boolean serial) {
    private static final int LONGEST_VARCHAR = 65_535;
    private static final List<DataType> TEXTS = List.of(
            DataType.CHAR, DataType.VARCHAR, DataType.TINYTEXT, DataType.TEXT, DataType.MEDIUMTEXT, DataType.LONGTEXT);
    private static final List<DataType> BINARIES = List.of(
            DataType.BINARY,
            DataType.VARBINARY,
            DataType.TINYBLOB,
            DataType.BLOB,
            DataType.MEDIUMBLOB,
            DataType.LONGBLOB);

    ColumnType resolve(Collation tableDefault, Rules rules) {
        return switch (declared.family()) {
            case TEXT -> string(declared.base(), declared.length(), collation.resolve(tableDefault, rules), rules);
            case BYTES ->
                string(TEXTS.get(BINARIES.indexOf(declared.base())), declared.length(), Collation.BINARY, rules);
            case ENUM, SET -> {
                Collation chosen = collation.resolve(tableDefault, rules);
                yield new ColumnType(
                        declared.base(),
                        0,
                        0,
                        false,
                        false,
                        chosen,
                        labels.stream()
                                .map(label -> label(label, chosen.charset(), rules))
                                .toList());
            }
            default -> declared;
        };
    }

    /** The type that the server makes of a text type of so many characters; 0 stands for a large object's own size. */
    static ColumnType string(DataType text, long length, Collation collation, Rules rules) {
        long bytes = length * rules.charsets().maxBytes(collation.charset());
        DataType base = text;
        if ((text.largeObject() && length > 0) || bytes > LONGEST_VARCHAR) {
            base = TEXTS.stream()
                    .filter(type -> type.largeObject() && bytes <= capacity(type))
                    .findFirst()
                    .orElse(DataType.LONGTEXT);
        }
        int kept = base.largeObject() ? 0 : (int) length;
        return collation.equals(Collation.BINARY)
                ? ColumnType.of(BINARIES.get(TEXTS.indexOf(base)), kept, 0)
                : new ColumnType(base, kept, 0, false, false, collation, List.of());
    }

    /** The most bytes that a large object holds. */
    static long capacity(DataType largeObject) {
        return (1L << (8 * largeObject.width())) - 1;
    }

    private static String label(Literal literal, String charset, Rules rules) {
        String label = literal instanceof Literal.Text text ? text.read(charset, rules) : null;
        if (label == null || (!rules.shown() && rules.charsets().encode(charset, label) == null)) {
            throw new DdlException("a label is not certain to be text in " + charset);
        }
        return charset.equals("binary") ? label : withoutTrailingSpaces(label);
    }

    static String withoutTrailingSpaces(String text) {
        int end = text.length();
        while (end > 0 && text.charAt(end - 1) == ' ') {
            end--;
        }
        return text.substring(0, end);
    }
}
