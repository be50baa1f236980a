package dev.literatim.peer;

import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.charset.spi.CharsetProvider;
import java.util.Collections;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/** MySQL renamed utf8 after this version of Maxwell, which without the new name cannot read even its own tables. */
public final class Utf8mb3 extends CharsetProvider {
    @Override
    public Iterator<Charset> charsets() {
        return Collections.emptyIterator();
    }

    @Override
    public @Nullable Charset charsetForName(String name) {
        return name.equals("utf8mb3") ? StandardCharsets.UTF_8 : null;
    }
}
