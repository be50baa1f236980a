package dev.literatim.config;

import java.util.List;
import java.util.function.Function;

/** An option that may be repeated, with one rule each time, such as --type or --mask. */
public final class RuleOption {
    private RuleOption() {}

    public static <T> List<T> parse(String option, List<String> given, Function<String, T> parser) {
        return given.stream()
                .filter(text -> !text.isBlank())
                .map(text -> {
                    if (text.matches("(?s).*=.*,.*=.*")) {
                        throw new UsageError(
                                option + " '" + text
                                        + "' holds several rules. Repeat the flag, or give each a line of its own in the file.");
                    }
                    try {
                        return parser.apply(text);
                    } catch (IllegalArgumentException e) {
                        throw new UsageError(option + " '" + text + "': " + e.getMessage() + ".");
                    }
                })
                .toList();
    }
}
