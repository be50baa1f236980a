package dev.literatim.connector;

import dev.literatim.compare.TargetReader;
import dev.literatim.encode.Format;
import dev.literatim.engine.TargetWriter;
import dev.literatim.mapping.Mapping;
import dev.literatim.schema.Collator;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** Where a pipeline's rows and its record go. It travels with the job, and connects only when asked to. */
public interface Target extends Serializable {
    String SAME_SERVER =
            "--source and --target are the same server, where each table's copy would be the table itself. Name another server in --target.";
    /** Takes the source's tables, and applies the mapping itself. */
    Format format();

    /**
     * As {@link #format}, with the types of the tables that were made beforehand, as the last takeover found them. It
     * may connect.
     */
    default Format recordedFormat() {
        return format();
    }

    /** For {@code check}: the same target, as a takeover would find it for these mapped tables. It may connect. */
    default Target surveyedFor(List<Table> tables) {
        return this;
    }

    Mapping mapping();

    String pipeline();

    StateStore openState();

    /** The epoch is that of {@link Lease#takeOver}. Every commit checks that it is still the latest. */
    TargetWriter openWriter(long epoch, Collator collator);

    /**
     * Opens the writers that load copied rows side by side. Without it they go to {@link TargetWriter#snapshotLoader}.
     */
    Optional<ChunkWriter.Opener> parallelLoad();

    /** For a person, and without any secret. */
    String description();

    /** Adds what would stop a job, or deserves a warning. It changes nothing. */
    void check(TargetCheck check);

    Removal openRemoval();

    /** Opens connections for verify. Empty for a stream of events, which has no tables to compare. */
    default Optional<Supplier<TargetReader>> reader() {
        return Optional.empty();
    }

    /** The same target, for a job that must not count on its rows being as it left them. */
    default Target underRepair() {
        return this;
    }

    default Optional<ApplicationDatabase> database() {
        return Optional.empty();
    }

    /**
     * The tables that hold a table's rows inside their own, and so cannot go on without it. All by the target's names.
     */
    default List<TableName> holdersOf(TableName table) {
        return List.of();
    }

    /** How many connections apply the log at once. */
    default int writers() {
        return 1;
    }

    /** The target is the application's now, so the job's work is over. */
    final class CutOver extends Refusal {
        private static final long serialVersionUID = 1;

        CutOver(String message) {
            super(message);
            aboutPipeline();
        }
    }

    /** The pipeline is another job's now. */
    final class Fenced extends Refusal {
        private static final long serialVersionUID = 1;

        public Fenced(String pipeline) {
            super("Another job has taken over the pipeline '" + pipeline
                    + "', so this one stops.\nTo run both, give each its own --name and its own tables.");
            aboutPipeline();
        }
    }
}
