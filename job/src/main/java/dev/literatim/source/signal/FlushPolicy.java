package dev.literatim.source.signal;

import dev.literatim.catalog.Progress;
import dev.literatim.follow.CatalogEditor;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** Decides when a follower sends what it has gathered, together with the progress that it has made. */
public final class FlushPolicy {
    /** How often the position is sent on when only other tables are changing. */
    private static final Duration WITHOUT_ROWS = Duration.ofSeconds(1);

    private final LogBatcher batcher;
    private final CatalogEditor editor;
    private final Supplier<Progress> progress;
    private boolean unsent;
    private long sentAt = System.nanoTime();

    public FlushPolicy(LogBatcher batcher, CatalogEditor editor, Supplier<Progress> progress) {
        this.batcher = batcher;
        this.editor = editor;
        this.progress = progress;
    }

    /** The progress is no longer what was last sent. */
    public void moved() {
        unsent = true;
    }

    public void send() {
        send(false);
    }

    /**
     * To be called between transactions. Unless the follower is about to stop, it waits for more while the source has
     * more.
     */
    public void sendIfDue(boolean stopping, BooleanSupplier moreWaiting) {
        if (!editor.isEmpty() || batcher.full()) {
            send(false);
        } else if (unsent
                && (stopping
                        || (batcher.awaitsCommit()
                                ? !moreWaiting.getAsBoolean()
                                : System.nanoTime() - sentAt > WITHOUT_ROWS.toNanos()))) {
            send(true);
        }
    }

    private void send(boolean quiet) {
        batcher.send(editor.drain(), progress.get(), quiet);
        unsent = false;
        sentAt = System.nanoTime();
    }
}
