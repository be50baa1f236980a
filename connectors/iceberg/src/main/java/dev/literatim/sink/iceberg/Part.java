package dev.literatim.sink.iceberg;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import dev.literatim.catalog.StateJson;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.apache.iceberg.ContentFileParser;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionSpec;

/**
 * Some of a table's changes: the rows to remove, all of which were there before it, and then the files to add.
 *
 * @param removals for each key, how many rows have it
 * @param endings in a history, which has no removals, when each key's open version ends
 */
record Part(NavigableMap<RowKey, Integer> removals, Map<RowKey, Long> endings, List<DataFile> files) {
    Part(NavigableMap<RowKey, Integer> removals, List<DataFile> files) {
        this(removals, Map.of(), files);
    }

    byte[] toBytes(PartitionSpec spec) {
        Bytes out = new Bytes().putPacked(files.size());
        files.forEach(file -> out.putSized(ContentFileParser.toJson(file, spec).getBytes(UTF_8)));
        removals.forEach((key, count) -> key.write(out).putPacked(count));
        endings.forEach((key, time) -> key.write(out).putFixed(time, Long.BYTES));
        return out.toArray();
    }

    static Part read(byte[] stored, TableShape shape, Map<Integer, PartitionSpec> specs) {
        Cursor in = new Cursor(stored);
        Part part = new Part(new TreeMap<>(), new HashMap<>(), new ArrayList<>());
        for (long files = in.packed(); files > 0; files--) {
            part.files.add((DataFile)
                    ContentFileParser.fromJson(StateJson.read(in.sized().rest(), JsonNode.class), specs));
        }
        while (in.hasMore()) {
            if (shape.versions()) {
                part.endings.put(RowKey.read(in), in.fixed(Long.BYTES));
            } else {
                part.removals.put(RowKey.read(in), (int) in.packed());
            }
        }
        return part;
    }
}
