package dev.literatim.catalog;

import com.fasterxml.jackson.annotation.JsonInclude;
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
 * @param relisting the tables wait to be listed, and not for the first time
 * @param remembered what was hidden in tables whose definitions the catalog no longer has
 * @param lineage null until a table with deleted rows or a history has had its columns renamed, or has been read afresh
 * @param outside the tables that are not included, and from which foreign keys cascade into those that are
 */
public record Scope(
        @Nullable TableFilter filter,
        Map<String, Collation> databases,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean relisting,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) List<Exposure> remembered,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) List<TableState> outside,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable ColumnLineage lineage) {
    public static final Scope UNKNOWN = new Scope(null, Map.of());

    public Scope {
        databases = Collections.unmodifiableMap(new TreeMap<>(databases));
        // An empty list is not stored.
        remembered = List.copyOf(Objects.requireNonNullElse(remembered, List.of()));
        outside = List.copyOf(Objects.requireNonNullElse(outside, List.of()));
    }

    public Scope(@Nullable TableFilter filter, Map<String, Collation> databases) {
        this(filter, databases, false, List.of(), List.of(), null);
    }

    /** Whether a table that is not known must be new to the pipeline. */
    public boolean listedBefore() {
        return filter != null || relisting;
    }

    /** With what must outlast a new listing of the tables. */
    public Scope after(Scope earlier) {
        return new Scope(
                filter,
                databases,
                filter == null && earlier.listedBefore(),
                earlier.remembered,
                earlier.outside,
                earlier.lineage);
    }

    public Scope remembering(List<Exposure> tables) {
        return new Scope(filter, databases, relisting, tables, outside, lineage);
    }

    public Scope watching(List<TableState> tables) {
        return new Scope(filter, databases, relisting, remembered, tables, lineage);
    }

    public Scope tracing(ColumnLineage next) {
        return new Scope(
                filter, databases, relisting, remembered, outside, next.equals(ColumnLineage.NONE) ? null : next);
    }
}
