package dev.literatim.connector;

import static java.util.stream.Collectors.joining;

import dev.literatim.schema.Refusal;
import dev.literatim.schema.RetriableException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One thing that the user should know before a migration.
 *
 * @param fix the statement, setting or option that removes it
 */
public record Finding(Level level, String text, @Nullable String fix) {
    public enum Level {
        /** It would stop the job. */
        PROBLEM,
        WARNING,
        /** It stays behind on the source. */
        MANUAL,
        /** A missing privilege hides the answer. */
        UNKNOWN,
        /** Nothing is wrong, and it helps in planning. */
        NOTE
    }

    /** From a refusal's message, whose first line or else sentence is the cause, and the rest the remedy. */
    public static Finding problem(@Nullable String message) {
        return of(Level.PROBLEM, message);
    }

    public static Finding of(Level level, @Nullable String message) {
        String text = String.valueOf(message);
        String[] parts = text.split(text.contains("\n") ? "\\R" : "(?<=\\.) ", 2);
        return new Finding(level, parts[0], parts.length < 2 ? null : parts[1]);
    }

    /** Names the first of some things, and counts the rest. Empty if there are none. */
    public static Optional<Finding> listing(Level level, String what, Stream<String> found, @Nullable String fix) {
        int most = 20;
        List<String> names = found.toList();
        return names.isEmpty()
                ? Optional.empty()
                : Optional.of(new Finding(
                        level,
                        what + ": " + names.stream().limit(most).collect(joining(", "))
                                + (names.size() > most ? " and " + (names.size() - most) + " more." : "."),
                        fix));
    }

    /** Runs one check, so that a refusal in it does not hide what the others find. */
    public static void collecting(List<Finding> findings, Runnable check) {
        try {
            check.run();
        } catch (Refusal | RetriableException e) {
            findings.add(problem(e.getMessage()));
        }
    }
}
