package dev.literatim.sink.search;

import dev.literatim.documents.DocumentFormat;
import dev.literatim.schema.TableName;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The names of a pipeline's own indexes and aliases. No pipeline's name holds a tilde, so none is a prefix of
 * another's.
 */
record Names(String prefix) {
    private static final int LONGEST_HINT = 40;

    /** Format 1 has no epoch in the name. */
    private static final Pattern OF_TABLE = Pattern.compile("\\d+\\.\\d+(?:\\.(?<epoch>\\d+))?-[^~]*");

    static Names of(String pipeline) {
        return new Names("literatim~"
                + Pattern.compile("[A-Z]")
                        .matcher(pipeline)
                        .replaceAll(capital -> "+" + capital.group().toLowerCase(Locale.ROOT))
                + "~");
    }

    /** Whether it is any pipeline's. */
    static boolean ofAnyPipeline(String name) {
        return name.startsWith("literatim~");
    }

    /** The pipeline that has made an index for a table. */
    static Optional<String> pipelineOf(String index) {
        String[] parts = index.split("~", 3);
        return Optional.of(parts)
                .filter(unused -> parts.length == 3)
                .map(unused -> Pattern.compile("\\+([a-z])")
                        .matcher(parts[1])
                        .replaceAll(capital -> capital.group(1).toUpperCase(Locale.ROOT)))
                .filter(pipeline -> of(pipeline).holdsATable(index));
    }

    boolean own(String name) {
        return name.startsWith(prefix);
    }

    /** Also leads to any other index that has one of the pipeline's aliases. */
    String all() {
        return prefix + "*";
    }

    String control() {
        return prefix + "control";
    }

    /** The control index's alias for any command's writes. A write to the index's own name would create it. */
    String records() {
        return prefix + "records";
    }

    /** An empty index that exists for as long as its epoch is the latest. */
    String token(long epoch) {
        return prefix + "epoch~" + epoch;
    }

    /** The numbers make it one that no index has had, and the rest is for people. */
    String index(long change, int number, long epoch, TableName table) {
        String hint = DocumentFormat.alias(table).replaceAll("[^a-z0-9_.]", "_");
        return prefix + change + "." + number + "." + epoch + "-"
                + hint.substring(0, Math.min(hint.length(), LONGEST_HINT));
    }

    boolean holdsATable(String name) {
        return ofTable(name).matches();
    }

    private Matcher ofTable(String name) {
        return OF_TABLE.matcher(own(name) ? name.substring(prefix.length()) : "");
    }

    /** The alias through which one epoch writes to an index. */
    static String pen(String index, long epoch) {
        return index + "~" + epoch;
    }

    /** Of a token or a pen; empty for any other name. */
    OptionalLong epochOf(String name) {
        return own(name) && name.substring(prefix.length()).matches(".*~\\d+")
                ? OptionalLong.of(Long.parseLong(name.substring(name.lastIndexOf('~') + 1)))
                : OptionalLong.empty();
    }

    /** The epoch that gave an index or an alias this name, or 0 if the name does not tell. */
    long maker(String name) {
        Matcher parts = ofTable(name);
        return parts.matches() && parts.group("epoch") != null
                ? Long.parseLong(parts.group("epoch"))
                : epochOf(name).orElse(0);
    }
}
