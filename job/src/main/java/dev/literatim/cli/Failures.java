package dev.literatim.cli;

import dev.literatim.delivery.Ledger;
import dev.literatim.delivery.Note;
import dev.literatim.delivery.Target;
import dev.literatim.schema.Outage;
import dev.literatim.schema.Refusal;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Leaves a job's errors in the target, for {@code status}. */
final class Failures {
    private static final Logger LOG = LoggerFactory.getLogger(Failures.class);

    private Failures() {}

    static void record(Target target, String message, boolean stopped) {
        try (Ledger ledger = target.openLedger()) {
            if (ledger.note(Note.Options.class).isPresent()
                    && ledger.note(Note.CutOver.class).isEmpty()) {
                ledger.leave(new Note.Failure(System.currentTimeMillis(), message, stopped));
            }
        } catch (Refusal | Outage e) {
            // The target may be the very thing that failed, and the user has been told.
            LOG.debug("The error cannot be recorded", e);
        }
    }
}
