package dev.literatim.decode;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import dev.literatim.bytes.Damaged;
import dev.literatim.text.JsonEdit;
import dev.literatim.text.JsonText;
import dev.literatim.text.JsonTypes;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;

/** The SQL values that binary JSON holds under their column type's code. */
final class OpaqueJson {
    private static final int TIMESTAMP = 7;
    private static final int DATE = 10;
    private static final int TIME = 11;
    private static final int DATETIME = 12;
    private static final int BIT = 16;
    private static final int DECIMAL = 246;
    private static final int VAR_STRING = 253;
    private static final Base64.Encoder LINES = Base64.getMimeEncoder(76, new byte[] {'\n'});

    private static final List<JsonEdit.Operation> EDITS = List.of(JsonEdit.Operation.values());

    private OpaqueJson() {}

    static void print(int type, Cursor value, boolean before8, Bytes out) {
        switch (type) {
            case DECIMAL -> {
                int precision = value.u8();
                int scale = value.u8();
                PackedDecimal.print(
                        value.array(), value.take(PackedDecimal.width(precision, scale)), precision, scale, out);
            }
            case DATE, TIME, DATETIME, TIMESTAMP -> {
                long packed = value.fixed(8);
                out.put('"');
                switch (type) {
                    case DATE -> Temporals.putPackedDate(packed, out);
                    case TIME -> Temporals.putPackedTime(packed, 6, out);
                    default -> Temporals.putPackedDateTime(packed, 6, out);
                }
                out.put('"');
            }
            default -> {
                if (type == VAR_STRING && !before8) {
                    JsonText.putString(value.array(), value.position(), value.remaining(), out);
                } else {
                    JsonText.putString("base64:type" + type + ":" + LINES.encodeToString(value.rest()), out);
                }
            }
        }
    }

    /** As JSON_TYPE calls it. */
    static String typeName(int type) {
        return switch (type) {
            case DECIMAL -> JsonTypes.DECIMAL;
            case DATE -> "DATE";
            case TIME -> "TIME";
            case DATETIME -> "DATETIME";
            case TIMESTAMP -> "TIMESTAMP";
            case BIT -> "BIT";
            default -> "BLOB";
        };
    }

    /** Older servers print the line breaks of a long base64 value as they are, which is not JSON. */
    static void escapeLineBreaks(byte[] printed, int offset, int length, Bytes out) {
        int from = offset;
        for (int i = offset; i < offset + length; i++) {
            if (printed[i] == '\n') {
                out.put(printed, from, i - from).put('\\').put('n');
                from = i + 1;
            }
        }
        out.put(printed, from, offset + length - from);
    }

    /** Reads the edits that a partial update logs in place of a document. */
    static List<JsonEdit> edits(Cursor in, CellReader documents) {
        List<JsonEdit> edits = new ArrayList<>();
        while (in.hasMore()) {
            int code = in.u8();
            if (code >= EDITS.size()) {
                throw new Damaged("the unknown JSON edit " + code);
            }
            JsonEdit.Operation operation = EDITS.get(code);
            String path = in.utf8(in.packed());
            Bytes value = new Bytes();
            if (operation != JsonEdit.Operation.REMOVE) {
                Cursor binary = in.slice(in.packed());
                documents.read(binary.array(), binary.position(), binary.remaining(), value);
            }
            edits.add(new JsonEdit(operation, path, value.toString()));
        }
        return edits;
    }
}
