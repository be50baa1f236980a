package dev.literatim.delivery;

import dev.literatim.catalog.PipelineState;
import dev.literatim.catalog.Progress;
import dev.literatim.compare.SourceSession;
import dev.literatim.config.SourceSettings;
import java.io.Serializable;
import java.util.Optional;
import java.util.Set;

/** A source of one kind, with the options that are particular to that kind. Each call opens its own connections. */
public interface Source extends Serializable {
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
