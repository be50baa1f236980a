package dev.literatim.schema;

import java.util.List;
import org.apache.flink.runtime.throwable.ThrowableAnnotation;
import org.apache.flink.runtime.throwable.ThrowableType;
import org.jspecify.annotations.Nullable;

/**
 * The job cannot go on without guessing. The message names the cause and the remedy, and is shown to the user as it is.
 * Flink does not restart a job that fails with one.
 */
@ThrowableAnnotation(ThrowableType.NonRecoverableError)
public class Refusal extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** Where more memory is to be had, for a message. */
    public static final String MORE_HEAP =
            "as in JAVA_OPTS=-Xmx4g, or on a cluster with taskmanager.memory.process.size";

    /** Null until somebody knows. The first to say is the nearest to the cause, so nobody can overrule it. */
    private @Nullable Blame blame;

    // Without a stack trace of its own, the message is the last thing on the web UI's Exceptions tab.
    public Refusal(String message) {
        this(message, null);
    }

    public Refusal(String message, @Nullable Throwable cause) {
        super(message, cause, true, false);
    }

    public Blame blame() {
        return blame == null ? Blame.PIPELINE : blame;
    }

    public Refusal blaming(Blame found) {
        blame = blame == null ? found : blame;
        return this;
    }

    /** Says that the other tables could go on without this one of the source's. */
    public Refusal about(TableName table) {
        return about(List.of(table));
    }

    public Refusal about(List<TableName> tables) {
        return blaming(new Blame(tables, List.of(), List.of()));
    }

    /** As {@link #about}, by the target's name for the table. */
    public Refusal aboutTarget(TableName table) {
        return aboutTarget(List.of(table));
    }

    public Refusal aboutTarget(List<TableName> tables) {
        return blaming(new Blame(List.of(), tables, List.of()));
    }

    /** Says that no table is to blame, whichever one was being worked on. */
    public Refusal aboutPipeline() {
        return blaming(Blame.PIPELINE);
    }

    /** See {@link Blame#arriving}. */
    public Refusal amid(List<TableName> arriving) {
        blame = new Blame(blame().inSource(), blame().inTarget(), arriving);
        return this;
    }

    /** Runs work on one of the source's tables, which is to blame for a refusal that names no other cause. */
    public static void within(TableName table, Runnable work) {
        try {
            work.run();
        } catch (Refusal refusal) {
            throw refusal.about(table);
        }
    }

    /** As {@link #within}, by the target's names. */
    public static void withinTarget(List<TableName> tables, Runnable work) {
        try {
            work.run();
        } catch (Refusal refusal) {
            throw refusal.aboutTarget(tables);
        }
    }

    /** Leaves an outage or a refusal as it is, and turns anything else into a refusal, so that it is not retried. */
    public static RuntimeException unlessPassing(Throwable failure) {
        if (failure instanceof RetriableException || failure instanceof Refusal) {
            return (RuntimeException) failure;
        }
        if (failure instanceof OutOfMemoryError) {
            return new Refusal("The job ran out of memory. Give it a larger heap, " + MORE_HEAP + ".", failure)
                    .aboutPipeline();
        }
        return new Refusal(
                        "Literatim met a fault of its own: " + failure
                                + ".\nThe target is intact. Run again with --verbose, and report what that prints.",
                        failure)
                .aboutPipeline();
    }
}
