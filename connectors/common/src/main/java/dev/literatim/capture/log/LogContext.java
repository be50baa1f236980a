package dev.literatim.capture.log;

import dev.literatim.capture.SourceSettings;
import dev.literatim.capture.signal.BatchOutput;
import dev.literatim.catalog.Progress;
import dev.literatim.follow.CatalogEditor;
import dev.literatim.follow.TableLifecycle;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link LogFollower} gives its {@link ChangeLog} to work on. It belongs to the follower's thread.
 *
 * @param stored where the last run ended; null for a new pipeline
 */
public record LogContext(
        SourceSettings settings,
        @Nullable Progress stored,
        CatalogEditor editor,
        TableLifecycle lifecycle,
        BatchOutput output,
        LogBatcher batcher,
        ProgressTracker tracker) {}
