package dev.literatim.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

/** The name under which a table or a column stays in the target, once another has taken its own. */
public final class KeptName {
    private static final String MARK = "_kept_";

    /** It leaves room for the rest within every target's limit. */
    private static final int LONGEST_STEM_BYTES = 40;

    private KeptName() {}

    public static String of(String name, long number) {
        int end = name.length();
        while (name.substring(0, end).getBytes(UTF_8).length > LONGEST_STEM_BYTES) {
            end = name.offsetByCodePoints(end, -1);
        }
        return name.substring(0, end) + MARK + number;
    }

    /** What {@link #of} has added. */
    public static String suffixOf(String kept) {
        return kept.substring(kept.lastIndexOf(MARK));
    }
}
