package dev.literatim.compare;

import dev.literatim.schema.Column;
import dev.literatim.schema.DataType;
import dev.literatim.schema.Table;
import java.math.BigInteger;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Bounds on an integer column, which both servers order alike. The first is inclusive, and null is no bound. */
public record KeyRange(
        int column, @Nullable BigInteger from, @Nullable BigInteger below) {
    public static final KeyRange ALL = new KeyRange(0, null, null);

    /** If DDL has taken the column away meanwhile, each range is the whole table. */
    public String condition(Table table, Function<Column, String> quote) {
        StringJoiner condition = new StringJoiner(" AND ").setEmptyValue("TRUE");
        table.findColumn(column)
                .filter(found -> found.type().family() == DataType.Family.INTEGER && !found.nullable())
                .map(quote)
                .ifPresent(name -> {
                    Optional.ofNullable(from).ifPresent(bound -> condition.add(name + " >= " + bound));
                    Optional.ofNullable(below).ifPresent(bound -> condition.add(name + " < " + bound));
                });
        return condition.toString();
    }
}
