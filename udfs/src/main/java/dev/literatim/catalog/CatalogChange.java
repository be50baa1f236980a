package dev.literatim.catalog;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The operations for the target, with the catalog entries that they leave different.
 *
 * @param scope null if it is unchanged
 */
public record CatalogChange(
        @JsonProperty("steps") List<SchemaOperation> operations,
        List<TableState> changed,
        List<Long> removed,
        @Nullable Scope scope) {
    /** Of a table that this change has touched, as it leaves it. */
    public Optional<Table> definition(TableName name) {
        return changed.stream()
                .filter(table -> table.name().equals(name) && table.definition() != null)
                .map(TableState::table)
                .findFirst();
    }
}
