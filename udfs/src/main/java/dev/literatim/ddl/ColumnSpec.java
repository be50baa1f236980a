package dev.literatim.ddl;

import dev.literatim.schema.Collation;
import dev.literatim.schema.Column;
import dev.literatim.schema.ColumnType;
import dev.literatim.schema.DataType;
import dev.literatim.schema.Fill;
import dev.literatim.schema.Index;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A column's definition as it was written. Keys that it declares in passing go to the statement's edits. */
final class ColumnSpec {
    private final String name;
    private final TypeSpec type;
    private final Rules rules;
    private @Nullable Boolean nullable;
    private @Nullable DefaultSpec initial;
    private @Nullable String generatedFrom;
    private boolean autoIncrement;
    private boolean invisible;

    ColumnSpec(Tokens in, Edits edits) {
        rules = in.rules();
        name = in.columnName();
        type = new TypeParser(in).type();
        if (type.serial()) {
            makeSerial(edits);
        }
        while (!in.atEndOfItem() && !in.atAny("FIRST", "AFTER", "PARTITION BY", "REMOVE PARTITIONING")) {
            if (!(typeAttribute(in) || valueAttribute(in, edits) || keyAttribute(in, edits) || skipAttribute(in))) {
                throw in.unexpected();
            }
        }
    }

    String name() {
        return name;
    }

    private boolean typeAttribute(Tokens in) {
        if (in.accept("BINARY")) {
            type.collation().compareBytes();
        } else if (in.atAny("ASCII", "UNICODE", "BYTE")) {
            type.collation().setCharset(in.at("ASCII") ? "latin1" : in.at("UNICODE") ? "ucs2" : "binary");
            in.next();
        } else if (in.atAny("NULL", "NOT NULL")) {
            nullable = !in.accept("NOT");
            in.next();
        } else if (in.atAny("VISIBLE", "INVISIBLE")) {
            invisible = in.next().keyword().equals("INVISIBLE");
        } else {
            return type.collation().accept(in);
        }
        return true;
    }

    private boolean valueAttribute(Tokens in, Edits edits) {
        if (in.accept("DEFAULT")) {
            initial = DefaultSpec.parse(in);
        } else if (in.accept("AUTO_INCREMENT")) {
            autoIncrement = true;
            nullable = false;
        } else if (in.accept("SERIAL DEFAULT VALUE")) {
            makeSerial(edits);
        } else if (in.accept("GENERATED ALWAYS AS", "AS")) {
            if (in.at("ROW END")) {
                edits.rowEnd = name;
            }
            nullable = in.at("ROW") ? Boolean.FALSE : nullable;
            generatedFrom = in.textOf(() -> {
                in.accept("ROW");
                in.skip();
            });
        } else if (in.accept("WITH SYSTEM VERSIONING")) {
            edits.versioned = true;
        } else {
            return false;
        }
        return true;
    }

    private void makeSerial(Edits edits) {
        autoIncrement = true;
        nullable = false;
        edits.indexes.add(IndexSpec.on(Index.Kind.UNIQUE, name));
    }

    private boolean keyAttribute(Tokens in, Edits edits) {
        String constraint = KeyParser.constraintName(in);
        if (in.accept("PRIMARY KEY", "KEY")) {
            edits.indexes.add(IndexSpec.on(Index.Kind.PRIMARY, name));
        } else if (in.accept("UNIQUE KEY", "UNIQUE")) {
            edits.indexes.add(IndexSpec.on(Index.Kind.UNIQUE, name));
        } else if (in.at("REFERENCES")) {
            // Older servers read this clause and do nothing about it.
            boolean honoured = rules.server().number() >= (rules.mariaDb() ? 100_500 : 90_000);
            new KeyParser(in, honoured ? edits : new Edits(edits.table))
                    .references(constraint, null, List.of(name), false);
        } else if (in.accept("CHECK")) {
            in.skip();
        } else {
            return false;
        }
        return true;
    }

    private static boolean skipAttribute(Tokens in) {
        if (in.accept("COMMENT", "ON UPDATE")) {
            Literal.parse(in);
        } else if (in.accept("COLUMN_FORMAT", "STORAGE", "SRID", "COMPRESSED =")
                || (in.peek(0).isName()
                        && in.peek(1).keyword().equals("=")
                        && in.next().isName())
                || in.accept("ENGINE_ATTRIBUTE", "SECONDARY_ENGINE_ATTRIBUTE")) {
            in.accept("=");
            in.next();
        } else {
            return in.accept(
                    "VIRTUAL",
                    "STORED",
                    "PERSISTENT",
                    "COMPRESSED",
                    "ENFORCED",
                    "NOT ENFORCED",
                    "NOT SECONDARY",
                    "ENABLE",
                    "WITHOUT SYSTEM VERSIONING",
                    "SIGNED",
                    "UNSIGNED",
                    "ZEROFILL");
        }
        return true;
    }

    Column resolve(int id, Collation tableDefault) {
        ColumnType resolved = type.resolve(tableDefault, rules);
        boolean oldTimestamp = resolved.base() == DataType.TIMESTAMP
                && !rules.session().explicitTimestampDefaults()
                && generatedFrom == null;
        boolean mayBeNull = nullable == null ? !oldTimestamp : nullable;
        boolean computed = autoIncrement || generatedFrom != null || (oldTimestamp && !mayBeNull && initial == null);
        Fill fill = computed
                ? new Fill.Computed()
                : initial != null ? initial.fill(resolved, rules) : Fills.implicit(resolved, mayBeNull);
        return new Column(
                id,
                name,
                resolved,
                mayBeNull,
                fill,
                initial == null ? null : initial.text(),
                generatedFrom,
                autoIncrement,
                invisible);
    }
}
