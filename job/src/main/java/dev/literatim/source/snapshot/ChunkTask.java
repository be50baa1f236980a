package dev.literatim.source.snapshot;

/** One reader's piece of work: a range of one table, or all the tables of an exact copy. */
public record ChunkTask(long epoch, List<TableState> tables, Chunk chunk) {
    boolean exact() {
        return tables.get(0).exact();
    }
}
