package dev.literatim.follow;

import dev.literatim.catalog.TableFilter;
import dev.literatim.position.Position;
import dev.literatim.schema.Collation;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What the source said about some tables.
 *
 * @param asOf a position that holds every statement that can have shaped the answers
 * @param databases present if the whole of the pipeline's scope was listed
 */
public record SchemaLookup(
        Position asOf,
        Map<TableName, Finding> findings,
        @Nullable Map<String, Collation> databases) {
    public sealed interface Finding {}

    public record Found(Table table) implements Finding {}

    public record Sequence() implements Finding {}

    /** There is nothing of that name, or only a view. */
    public record Missing() implements Finding {}

    /** Asks the source. */
    public interface Source {
        /** Reads the named tables; with a filter, also every table and database that it includes and is not known. */
        SchemaLookup lookup(Set<TableName> names, @Nullable TableFilter everythingIn, Predicate<TableName> known);
    }
}
