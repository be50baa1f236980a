package dev.literatim.query;

import static java.util.Objects.requireNonNull;

import dev.literatim.bytes.Cursor;
import dev.literatim.text.CodePage;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Has the source convert every byte sequence that could be a character of a legacy set. */
final class CodePages {
    private CodePages() {}

    static CodePage read(Queries source, String charset, int maxBytes) {
        List<String> candidates = new ArrayList<>(List.of(sequences(0x00, 0xFF)));
        if (maxBytes >= 2) {
            candidates.add(sequences(0x81, 0xFE, 0x40, 0xFE));
        }
        if (maxBytes == 3) {
            candidates.add(sequences(0x8F, 0x8F, 0xA1, 0xFE, 0xA1, 0xFE));
        }
        if (maxBytes == 4) {
            candidates.add(sequences(0x81, 0x84, 0x30, 0x39, 0x81, 0xFE, 0x30, 0x39));
        }
        IntStream.Builder sequences = IntStream.builder();
        IntStream.Builder codePoints = IntStream.builder();
        for (String bytes : candidates) {
            for (List<byte @Nullable []> row : source.cells("SELECT b, CAST(CONVERT(CONVERT(b USING " + charset
                    + ") USING utf32) AS BINARY) FROM (" + bytes + ") candidates")) {
                byte[] candidate = requireNonNull(row.get(0));
                byte[] converted = row.get(1);
                if (converted != null && converted.length == 4) {
                    int sequence = (int) Cursor.bigEndian(candidate, 0, candidate.length);
                    int point = (int) Cursor.bigEndian(converted, 0, 4);
                    // The server answers with a question mark for what it cannot convert.
                    if (point != '?' || sequence == '?') {
                        sequences.add(sequence);
                        codePoints.add(point);
                    }
                }
            }
        }
        return new CodePage(
                charset, sequences.build().toArray(), codePoints.build().toArray());
    }

    /** Takes the least and the greatest value of each byte in turn. */
    private static String sequences(int... ranges) {
        StringJoiner bytes = new StringJoiner(", ");
        StringJoiner tables = new StringJoiner(", ");
        for (int i = 0; i < ranges.length; i += 2) {
            bytes.add("b" + i + ".n");
            tables.add(SourceSql.numbers(ranges[i], ranges[i + 1]) + " b" + i);
        }
        return "SELECT CHAR(" + bytes + ") b FROM " + tables;
    }
}
