package dev.literatim.catalog;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The operations for the target, with the catalog entries that they leave different.
 *
 * @param scope null if it is unchanged
 * @param reread the tables whose definitions have just been read from the source, which numbers their columns anew
 */
public record CatalogChange(
        @JsonProperty("steps") List<SchemaOperation> operations,
        List<TableState> changed,
        List<Long> removed,
        @Nullable Scope scope,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) Set<Long> reread) {
    public CatalogChange {
        // An empty set is not stored.
        reread = Set.copyOf(Objects.requireNonNullElse(reread, Set.of()));
    }

    public CatalogChange(
            List<SchemaOperation> operations, List<TableState> changed, List<Long> removed, @Nullable Scope scope) {
        this(operations, changed, removed, scope, Set.of());
    }

    /** The same entries, with only some of the operations. */
    public CatalogChange taking(Predicate<SchemaOperation> wanted) {
        return new CatalogChange(operations.stream().filter(wanted).toList(), changed, removed, scope, reread);
    }

    /** Of a table that this change has touched, as it leaves it. */
    public Optional<Table> definition(TableName name) {
        return changed.stream()
                .filter(table -> table.name().equals(name) && table.definition() != null)
                .map(TableState::table)
                .findFirst();
    }
}
