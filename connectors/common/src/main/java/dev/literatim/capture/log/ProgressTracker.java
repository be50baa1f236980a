package dev.literatim.capture.log;

import dev.literatim.catalog.Progress;
import dev.literatim.change.BatchHeader;
import dev.literatim.follow.CatalogEditor;
import dev.literatim.schema.Refusal;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/**
 * Keeps a follower's progress, and flushes it together with the rows and the catalog edits that led to it. Progress is
 * never sent without those edits, since a restart would not make them again.
 */
public final class ProgressTracker {
    /** How often the position is flushed while only excluded tables are changing. */
    private static final Duration WITHOUT_ROWS = Duration.ofSeconds(1);

    private final LogBatcher batcher;
    private final CatalogEditor editor;
    private final Supplier<ChangeLog.Offset> offset;
    private long sourceMillis;
    private long lastRequest;
    private boolean unflushed;

    /** Whether the progress is right only together with edits that have not been flushed, or not even made. */
    private boolean needsEdits;

    private long flushedAt = System.nanoTime();

    ProgressTracker(Progress stored, LogBatcher batcher, CatalogEditor editor, Supplier<ChangeLog.Offset> offset) {
        this.batcher = batcher;
        this.editor = editor;
        this.offset = offset;
        sourceMillis = stored.sourceMillis();
        lastRequest = stored.lastRequest();
    }

    /** Ends a transaction. Its time is 0 if the source gave none. */
    public void committed(long epochMillis) {
        batcher.endTransaction();
        if (epochMillis != 0) {
            sourceMillis = epochMillis;
        }
        moved();
    }

    /** To be called when the offset changes, after any edits that go with the change. */
    public void moved() {
        unflushed = true;
        needsEdits |= !editor.isEmpty();
    }

    /**
     * To be called before the offset changes in several steps, any of which may refuse. A refusal then stores no
     * progress, until the next flush.
     */
    public void beginJump() {
        needsEdits = true;
    }

    long lastRequest() {
        return lastRequest;
    }

    void requestHandled(long number) {
        lastRequest = number;
        moved();
    }

    Progress progress() {
        ChangeLog.Offset at = offset.get();
        return new Progress(at.position(), sourceMillis, editor.lastId(), lastRequest, at.prepared(), at.bookmark());
    }

    public void flush() {
        flush(false);
    }

    /** Flushes, and has the target commit just here. */
    public void commit() {
        editor.forceChange();
        flush(false);
    }

    /** Called between transactions. Unless the follower is about to stop, rows gather while the source has more. */
    void flushIfDue(boolean stopping, BooleanSupplier hasInput) {
        if (needsEdits || !editor.isEmpty() || batcher.full()) {
            flush(false);
        } else if (unflushed
                && (stopping
                        || (batcher.awaitsCommit()
                                ? !hasInput.getAsBoolean()
                                : System.nanoTime() - flushedAt > WITHOUT_ROWS.toNanos()))) {
            flush(true);
        }
    }

    /** Sends the finished transactions and then the reason to stop. Edits that have not been flushed are dropped. */
    void refuse(Refusal reason) {
        batcher.refuse(
                needsEdits ? null : progress(),
                new BatchHeader.Refused(String.valueOf(reason.getMessage()), reason.blame()));
    }

    private void flush(boolean quiet) {
        batcher.send(editor.drain(), editor.drainRowStates(), progress(), quiet);
        unflushed = false;
        needsEdits = false;
        flushedAt = System.nanoTime();
    }
}
