package dev.literatim.catalog;

import dev.literatim.schema.Collation;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What the catalog covers.
 *
 * @param filter the filter under which the source's tables were last listed; null until they have been
 * @param databases the default collation of each database that the filter reaches
 * @param listedBefore the tables have been listed under some filter, so any that is not known is new
 * @param remembered what was hidden in tables whose definitions the catalog no longer has
 */
public record Scope(
        @Nullable TableFilter filter,
        Map<String, Collation> databases,
        boolean listedBefore,
        List<Exposure> remembered) {
    public static final Scope UNKNOWN = new Scope(null, Map.of());

    public Scope {
        databases = Collections.unmodifiableMap(new TreeMap<>(databases));
        // Format version 1 has neither of these.
        listedBefore |= filter != null;
        remembered = List.copyOf(Objects.requireNonNullElse(remembered, List.of()));
    }

    public Scope(@Nullable TableFilter filter, Map<String, Collation> databases) {
        this(filter, databases, false, List.of());
    }

    /** With what must outlast a new listing of the tables. */
    public Scope after(Scope earlier) {
        return new Scope(filter, databases, earlier.listedBefore, earlier.remembered);
    }

    public Scope remembering(List<Exposure> tables) {
        return new Scope(filter, databases, listedBefore, tables);
    }
}
