package dev.literatim.sink.json;

import dev.literatim.connector.Lease;
import dev.literatim.connector.Target;
import dev.literatim.schema.Collator;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The epoch and the owner are in the {@link CommitFile}. */
record JsonLease(StateFolder records, JobLock lock) implements Lease {
    @Override
    public Takeover takeOver(String owner, boolean heldBefore, Collator collator) {
        return records.locked(() -> {
            CommitFile seen = records.head();
            if (heldBefore && seen.epoch() > 0 && !seen.owner().equals(owner)) {
                throw new Target.Fenced(records.pipeline());
            }
            lock.hold();
            CommitFile head = seen.takenOverBy(owner);
            records.commit(head);
            sweep(head);
            return new Takeover(head.epoch(), records.state(head));
        });
    }

    /** Removes what earlier attempts wrote and never committed. */
    private void sweep(CommitFile head) throws IOException {
        for (Path path : records.list("")) {
            String name = path.getFileName().toString();
            if (name.endsWith(".part")
                    || (name.startsWith("catalog-") && !name.equals(StateFolder.catalog(head.catalog())))) {
                Files.delete(path);
            } else if (name.startsWith("copy-")
                    && !head.spools().containsKey(Long.parseLong(name.substring("copy-".length())))) {
                records.deleteCopy(Long.parseLong(name.substring("copy-".length())));
            }
        }
    }
}
