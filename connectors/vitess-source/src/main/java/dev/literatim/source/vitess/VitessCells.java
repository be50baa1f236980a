package dev.literatim.source.vitess;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Floats;
import dev.literatim.schema.CharacterSets;
import dev.literatim.schema.ColumnType;
import dev.literatim.schema.DataType;
import dev.literatim.text.JsonTree;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToIntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Brings the values of a VStream into cell form. Vitess spells a copied value as MySQL does, and a logged one in a way
 * of its own.
 */
final class VitessCells {
    private VitessCells() {}

    /** How ENUM and SET arrive. */
    enum Labels {
        /** In the log before Vitess 20. */
        NUMBERS,
        /** In the log from then on. */
        UTF8,
        /** In a copy, in the column's own character set. */
        STORED
    }

    /**
     * What it gives throws {@link IllegalArgumentException} or {@link Damaged} for a value that the column cannot have.
     */
    static UnaryOperator<byte[]> of(ColumnType type, Labels labels, CharacterSets charsets) {
        return switch (type.family()) {
            case INTEGER, YEAR ->
                type.zerofill() || type.family() == DataType.Family.YEAR
                        ? text(value -> new BigInteger(value).toString())
                        : value -> value;
            case DECIMAL ->
                text(value -> new BigDecimal(value.replace(" ", ""))
                        .setScale(type.scale())
                        .toPlainString());
            case FLOAT -> text(value -> Floats.text(Float.parseFloat(value)));
            case DOUBLE -> text(value -> Floats.text(Double.parseDouble(value)));
            case BYTES ->
                type.base() == DataType.BINARY
                        ? value -> Arrays.copyOf(value, Math.max(value.length, type.length()))
                        : value -> value;
            case JSON ->
                value -> {
                    Bytes printed = new Bytes();
                    JsonTree.parse(value).print(printed);
                    return printed.toArray();
                };
            case ENUM, SET ->
                labels == Labels.NUMBERS
                        ? text(value -> Long.toUnsignedString(new BigInteger(value).longValue()))
                        : numbering(type, labels == Labels.UTF8 ? "utf8mb4" : type.charset(), charsets);
            default -> value -> value;
        };
    }

    private static UnaryOperator<byte[]> text(UnaryOperator<String> change) {
        return value -> change.apply(new String(value, UTF_8)).getBytes(UTF_8);
    }

    private static UnaryOperator<byte[]> numbering(ColumnType type, String charset, CharacterSets charsets) {
        Map<String, Integer> places = new HashMap<>();
        type.members().forEach(label -> places.putIfAbsent(label, type.members().indexOf(label)));
        ToIntFunction<String> place = label -> Optional.ofNullable(places.get(label))
                .orElseThrow(() -> new IllegalArgumentException("the label '" + label + "' is not one of its members"));
        return value -> {
            String text = Optional.ofNullable(charsets.decode(charset, value))
                    .orElseThrow(() -> new IllegalArgumentException("a label is not text"));
            long number = text.isEmpty() && (type.base() == DataType.SET || !places.containsKey(text))
                    ? 0
                    : type.base() == DataType.ENUM
                            ? place.applyAsInt(text) + 1
                            : Stream.of(text.split(",", -1))
                                    .mapToLong(label -> 1L << place.applyAsInt(label))
                                    .reduce(0, (one, other) -> one | other);
            return Long.toUnsignedString(number).getBytes(UTF_8);
        };
    }
}
