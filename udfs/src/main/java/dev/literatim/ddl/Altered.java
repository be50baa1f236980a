package dev.literatim.ddl;

import dev.literatim.schema.Table;
import org.jspecify.annotations.Nullable;

/**
 * The outcome of an ALTER.
 *
 * @param unloggedChange says why the rows can no longer be worked out from the old ones, such as "column d was
 *     narrowed"; null if every kept column kept its values and every added one holds its constant or null fill
 */
public record Altered(Table table, @Nullable String unloggedChange) {}
