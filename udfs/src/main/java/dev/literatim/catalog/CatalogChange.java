package dev.literatim.catalog;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The steps for the target, with the catalog entries that they leave different.
 *
 * @param scope null if it is unchanged
 */
public record CatalogChange(
        List<Step> steps,
        List<TableState> changed,
        List<Long> removed,
        @Nullable Scope scope) {}
