package dev.literatim.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.literatim.schema.Refusal;
import dev.literatim.text.JsonTree;
import java.io.IOException;
import java.io.UncheckedIOException;

/** The one JSON form of checkpoints and control records. Only a record's components are written. */
public final class StateJson {
    /** Raise it, and go on reading every earlier one, whenever a stored record or the spool changes shape. */
    public static final int VERSION = 2;

    private static final ObjectMapper MAPPER = JsonMapper.builder(JsonTree.PARSERS.copy())
            .defaultPropertyInclusion(
                    JsonInclude.Value.construct(JsonInclude.Include.NON_NULL, JsonInclude.Include.ALWAYS))
            .build();

    private StateJson() {}

    public static byte[] write(Object value) {
        try {
            return MAPPER.writeValueAsBytes(value);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static String writeText(Object value) {
        return new String(write(value), UTF_8);
    }

    public static <T> T read(byte[] json, Class<T> type) {
        try {
            return MAPPER.readValue(json, type);
        } catch (IOException e) {
            throw new Refusal(
                    "The pipeline's stored " + type.getSimpleName()
                            + " record cannot be read. Restore it from a backup, or start again under another --name with --overwrite.",
                    e);
        }
    }

    public static <T> T read(String json, Class<T> type) {
        return read(json.getBytes(UTF_8), type);
    }

    public static void requireReadable(int version, String where) {
        if (version > VERSION) {
            throw new Refusal(
                    "%s has format version %d, and this Literatim reads up to %d. Use the newer Literatim that wrote it."
                            .formatted(where, version, VERSION));
        }
    }
}
