package dev.literatim.api;

import dev.literatim.flink.sequence.Rewording;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Names the methods of {@link ChangeStream} in place of the command line's flags. */
final class MethodWording extends Rewording {
    private static final long serialVersionUID = 1;
    private static final Pattern HYPHEN = Pattern.compile("-(\\w)");

    MethodWording(boolean streamOnly) {
        super(streamOnly);
    }

    @Override
    protected String source() {
        return "the URL";
    }

    @Override
    protected String verb() {
        return "call";
    }

    @Override
    protected String option(String name, @Nullable String value) {
        return switch (name) {
            case "from" -> "changesAfter";
            case "mode" -> "stream-only".equals(value) ? "changesAfter" : "copyOnly()";
            case "on-purge" -> "recopyOnPurge()";
            default ->
                HYPHEN.matcher(name).replaceAll(hyphen -> hyphen.group(1).toUpperCase(Locale.ROOT))
                        + (value == null || value.isEmpty() ? "()" : "(\"" + value + "\")");
        };
    }
}
