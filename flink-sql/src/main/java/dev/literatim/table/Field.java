package dev.literatim.table;

import java.io.Serializable;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;

/** A column as the query has it. */
record Field(String name, LogicalType type) implements Serializable {
    boolean isText() {
        return type.is(LogicalTypeFamily.CHARACTER_STRING);
    }

    boolean isBytes() {
        return type.is(LogicalTypeFamily.BINARY_STRING);
    }

    boolean isArrayOf(LogicalTypeRoot element) {
        return type instanceof ArrayType array && array.getElementType().is(element);
    }

    /** The type without NOT NULL, for messages. */
    String typeName() {
        return type.copy(true).asSummaryString();
    }

    /** What decides how its values are stored. A limit on their length, and NOT NULL, do not. */
    String form() {
        return name + " " + (isText() ? "STRING" : isBytes() ? "BYTES" : typeName());
    }
}
