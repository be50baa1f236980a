package dev.literatim.events;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.literatim.bytes.Bytes;
import dev.literatim.encode.Row;
import dev.literatim.encode.RowEncoder;
import dev.literatim.schema.Column;
import dev.literatim.text.JsonText;
import java.util.List;

/** Writes one table's events in one envelope. Each is a JSON object, with nothing after it. */
interface Events extends RowEncoder {
    enum SchemaChange {
        CREATE,
        ALTER,
        DROP
    }

    /** Of a row that has its key. */
    void key(Row row, Bytes out);

    /** Tells a consumer to forget the table's rows. */
    void truncated(Bytes out);

    void defined(SchemaChange change, Bytes out);

    static byte[] utf8(String text) {
        return text.getBytes(UTF_8);
    }

    static String quoted(String text) {
        Bytes out = new Bytes();
        JsonText.putString(text, out);
        return out.toString();
    }

    static String names(List<Column> columns) {
        return columns.stream().map(column -> quoted(column.name())).collect(joining(",", "[", "]"));
    }
}
