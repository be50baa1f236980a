package dev.literatim.capture;

import dev.literatim.capture.log.ChangeLog;
import dev.literatim.capture.log.LogContext;
import dev.literatim.capture.signal.Signal;
import dev.literatim.catalog.PipelineState;
import dev.literatim.catalog.Progress;
import dev.literatim.compare.SourceSession;
import dev.literatim.connector.ControlRecord;
import dev.literatim.connector.StateStore;
import dev.literatim.schema.Collator;
import java.io.Serializable;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** A source of one kind, with the options that are particular to that kind. Each call opens its own connections. */
public interface Source extends Serializable {
    /**
     * Opens the log where the context's progress stands.
     *
     * @param unlogged what an earlier run found that the source did not log
     */
    ChangeLog openLog(LogContext log, Optional<ControlRecord.Unlogged> unlogged, Supplier<StateStore> stateStores);

    /** Watches for what the log itself would not show, on a thread of its own, and tells the follower or refuses. */
    default void monitor(SourceSettings settings, Supplier<StateStore> stateStores, Consumer<Signal> follower)
            throws InterruptedException {}

    /** Empty if the log brings the copied rows too. */
    Optional<ChunkSource> chunks(SourceSettings settings);

    Collator collator(SourceSettings settings);

    /** Settings under which every connection must reach the server that answers now, where one server does. */
    SourceSettings pinned(SourceSettings settings);

    /** Refuses the progress of a pipeline that has followed another kind of source. */
    void requireOwn(Progress progress);

    /** The tables whose rows are still arriving through the log, by name. */
    Set<String> copyingWithLog(Progress progress);

    SourceSession openSession(SourceSettings settings);

    SourceCheck openCheck(SourceSettings settings);

    /** Reports an error rather than throw it. */
    SourceStatus status(SourceSettings settings, PipelineState state, Optional<ControlRecord.Unlogged> unlogged);

    /** Empty if the application cannot be moved off this kind of source. */
    Optional<CutoverSource.Opener> cutover();
}
