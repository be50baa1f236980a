package dev.literatim.capture;

import dev.literatim.catalog.Chunk;
import dev.literatim.catalog.TableState;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One reader's piece of work: a range of one table, or all the tables of an exact copy. */
public record ChunkTask(long epoch, @Nullable String server, List<TableState> tables, Chunk chunk) {
    public boolean exact() {
        return tables.get(0).exact();
    }
}
