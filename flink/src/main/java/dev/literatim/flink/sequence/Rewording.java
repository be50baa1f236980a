package dev.literatim.flink.sequence;

import static java.util.Objects.requireNonNullElse;

import dev.literatim.config.UsageError;
import dev.literatim.schema.FailureReporter;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.RetriableException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Puts the command line's messages into the words of a Flink program. That has no commands and no target, so a new copy
 * comes only from a start without state.
 */
public abstract class Rewording implements FailureReporter {
    private static final long serialVersionUID = 1;

    private static final Pattern NEW_COPY = Pattern.compile(
            String.join(
                    "|",
                    "run: literatim recopy .*",
                    "copy \\w+ table again with `literatim recopy`.*",
                    // Only a target could remember that something was not logged.
                    "run with --on-purge recopy(?=, which makes up)",
                    "start again under another --name( with --overwrite)?"),
            Pattern.CASE_INSENSITIVE);

    private static final Pattern OPTION = Pattern.compile(
            "(?<verb>\\b(?:[Pp]ass|[Aa]dd|[Rr]un with) )?--(?:(?<choice>mode|on-purge)(?: (?<chosen>recopy|\\w+-only))?"
                    + "|(?<rule>exclude-columns|future-columns|encoding|reveal)(?: '?(?<columns>[^\\s']+\\.[^\\s']*[^\\s.,:']))?'?"
                    + "|(?<plain>from|include|exclude|literal-labels|trust-binlog-filters|snapshot-per-table|max-copy-rate|parallelism|source-password-\\w+))(?![\\w-])");

    private static final List<Map.Entry<String, String>> PHRASES = List.of(
            Map.entry(
                    "\nThe target is intact. Run again with --verbose, and report what that prints",
                    "\nReport it with this stack trace"),
            Map.entry(" The target is intact.", ""),
            Map.entry("The target holds", "The job's state holds"),
            Map.entry("in --state-dir, or on a cluster in", "in"),
            Map.entry("as in JAVA_OPTS=-Xmx4g, or on a cluster with", "with"),
            Map.entry("in JAVA_OPTS, or on a cluster in", "in"),
            Map.entry(": literatim check without --mode says how", ""),
            Map.entry("--mask or ", ""));

    private final boolean streamOnly;

    protected Rewording(boolean streamOnly) {
        this.streamOnly = streamOnly;
    }

    /** What the URL is called. */
    protected abstract String source();

    /** The verb for giving an option, in lower case. */
    protected abstract String verb();

    /** How the option with this flag's name is written. A value that is empty turns a switch on. */
    protected abstract String option(String name, @Nullable String value);

    public String of(String message) {
        String restart =
                "start the job again without its state" + (streamOnly ? " and without " + option("from", null) : "");
        String text = NEW_COPY.matcher(message)
                .replaceAll(remedy -> Matcher.quoteReplacement(
                        inPlaceOf(remedy.group(), restart) + (remedy.group().contains("literatim recopy") ? "." : "")));
        for (Map.Entry<String, String> phrase : PHRASES) {
            text = text.replace(phrase.getKey(), phrase.getValue());
        }
        Matcher flags = OPTION.matcher(text);
        String worded = flags.replaceAll(unused -> Matcher.quoteReplacement(option(flags)));
        return worded.replaceFirst("^--source ", inPlaceOf("A", source()) + " ")
                .replaceAll("(the URL in )?--source(?![\\w-])", source());
    }

    private String option(Matcher flag) {
        String verb = flag.group("verb");
        String name = Stream.of("choice", "rule", "plain")
                .map(flag::group)
                .filter(Objects::nonNull)
                .findFirst()
                .orElseThrow();
        String value = flag.group("chosen") != null ? flag.group("chosen") : flag.group("columns");
        return verb == null
                ? option(name, value)
                : inPlaceOf(verb, verb()) + " " + option(name, requireNonNullElse(value, ""));
    }

    /** The words with a capital, if those that they replace have one. */
    private static String inPlaceOf(String replaced, String words) {
        return Character.isUpperCase(replaced.charAt(0))
                ? Character.toUpperCase(words.charAt(0)) + words.substring(1)
                : words;
    }

    /** A failure of the same kind. */
    public RuntimeException of(RuntimeException failure) {
        String message = of(String.valueOf(failure.getMessage()));
        if (failure instanceof Refusal) {
            return new Refusal(message, failure.getCause());
        } else if (failure instanceof RetriableException) {
            return new RetriableException(message, failure.getCause());
        }
        return failure instanceof UsageError ? new UsageError(message) : failure;
    }

    /** For work outside a running job, such as reading options. */
    public <T> T around(Supplier<T> work) {
        try {
            return work.get();
        } catch (Refusal | RetriableException | UsageError e) {
            throw of(e);
        }
    }

    /** There is no target in which to record it. */
    @Override
    public void saw(Refusal refusal) {}

    @Override
    public void watch(Runnable work) {
        try {
            work.run();
        } catch (RuntimeException | OutOfMemoryError e) {
            throw of(Refusal.unlessPassing(e));
        }
    }
}
