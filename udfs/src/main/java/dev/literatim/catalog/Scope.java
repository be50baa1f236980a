package dev.literatim.catalog;

import dev.literatim.schema.Collation;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What the catalog covers.
 *
 * @param filter the filter under which the source's tables were last listed; null until they have been
 * @param databases the default collation of each database that the filter reaches
 */
public record Scope(@Nullable TableFilter filter, Map<String, Collation> databases) {
    public static final Scope UNKNOWN = new Scope(null, Map.of());

    public Scope {
        databases = Collections.unmodifiableMap(new TreeMap<>(databases));
    }
}
