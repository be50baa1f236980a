package dev.literatim.events;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.literatim.schema.Column;
import dev.literatim.schema.ColumnType;
import dev.literatim.schema.DataType;
import dev.literatim.schema.Table;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * All that decides the bytes of a table's message keys. Under two spellings that are equal, a row has the same key.
 *
 * @param parts empty for a table without a key
 * @param schema what each key has beside its values, in the envelope that has one
 */
public record KeySpelling(
        Envelope envelope, List<Part> parts, @Nullable String schema) {
    /**
     * One column of the key.
     *
     * @param zero how zero is written, in the families where that depends on the width or on an option
     */
    public record Part(String column, DataType.Family family, int scale, String zero) {
        private boolean admits(String value) {
            boolean quoted = value.startsWith("\"");
            // Debezium's BIT is Base64 of as many bytes as the column has.
            boolean fixedLength = family == DataType.Family.BIT && zero.startsWith("\"AA");
            return zero.isEmpty()
                    || (quoted == zero.startsWith("\"") && (!fixedLength || digits(value) == digits(zero)));
        }

        private static int digits(String base64) {
            return base64.replace("=", "").length();
        }
    }

    static KeySpelling of(EventFormat format, Table table) {
        return new KeySpelling(
                format.envelope(),
                table.keyColumns().stream().map(column -> part(format, column)).toList(),
                format.envelope() == Envelope.CONNECT ? ConnectEvents.keySchema(table, format.connectTypes()) : null);
    }

    private static Part part(EventFormat format, Column column) {
        ColumnType type = column.type();
        byte[] zero =
                switch (type.family()) {
                    case INTEGER, DECIMAL -> new byte[] {'0'};
                    case BIT -> new byte[(type.length() + 7) / 8];
                    default -> null;
                };
        String spelled = zero == null
                ? ""
                : new String(
                        format.envelope()
                                .cell(format, type, charset -> {
                                    throw new IllegalStateException("A number has no character set");
                                })
                                .encode(zero),
                        UTF_8);
        return new Part(column.name(), type.family(), type.scale(), spelled);
    }

    /** Whether a message's key could have been written in this spelling. */
    public boolean admits(byte[] key) {
        Map<String, String> columns = columnsIn(key);
        return !parts.isEmpty()
                && (schema == null
                        || schema.equals(Members.of(new String(key, UTF_8)).get("schema")))
                && List.copyOf(columns.keySet())
                        .equals(parts.stream().map(Part::column).toList())
                && parts.stream().allMatch(part -> part.admits(columns.getOrDefault(part.column(), "")));
    }

    /** Whether a consumer could take a row in this spelling for the row of that key. Connect's go by values alone. */
    public boolean canReplace(byte[] key) {
        return envelope == Envelope.CONNECT ? !parts.isEmpty() && MessageKeys.hasSchema(key) : admits(key);
    }

    /** The values in a message's key, as JSON text by their columns' names. Empty if it is no key of an event. */
    Map<String, String> columnsIn(byte[] key) {
        Map<String, String> members = Members.of(new String(key, UTF_8));
        if (envelope == Envelope.CONNECT) {
            return Members.of(members.get("payload"));
        } else if (envelope != Envelope.MAXWELL) {
            return members;
        }
        Map<String, String> columns = new LinkedHashMap<>();
        members.forEach((name, value) -> {
            if (name.startsWith(MaxwellEvents.IN_KEY)) {
                columns.put(inItsOwnCase(name.substring(MaxwellEvents.IN_KEY.length())), value);
            }
        });
        return columns;
    }

    private String inItsOwnCase(String lower) {
        return parts.stream()
                .map(Part::column)
                .filter(name -> name.toLowerCase(Locale.ROOT).equals(lower))
                .findFirst()
                .orElse(lower);
    }
}
