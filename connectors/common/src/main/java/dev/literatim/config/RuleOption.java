package dev.literatim.config;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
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

    /** For an option that passes settings on to a library. No value is shown, since it may be a secret. */
    public static Map<String, String> settings(String option, List<String> given, String example) {
        Map<String, String> settings = new HashMap<>();
        for (String setting : given) {
            String[] halves = setting.split("=", 2);
            if (halves.length < 2) {
                throw new UsageError(option + " takes NAME=VALUE, such as " + example + ".");
            }
            settings.put(halves[0].strip(), halves[1].strip());
        }
        return settings;
    }
}
