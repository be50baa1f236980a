package dev.literatim.delivery;

import dev.literatim.change.Header;

/** Loads the pieces of chunks, and records how far each chunk has come. Pieces of an abandoned copy are dropped. */
public interface ChunkWriter extends AutoCloseable {
    void write(Header.Piece piece, byte[] lines, int length);

    @Override
    void close();
}
