package dev.literatim.compare;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Takes rows of cells, of which any may be null. It may change a row, and must not keep it. */
public interface Rows extends Consumer<byte[] @Nullable []> {}
