package dev.literatim.catalog;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.literatim.position.Position;
import dev.literatim.schema.Column;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One thing that a target must do to its tables, at its place between the rows. */
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME)
@JsonSubTypes({
    @JsonSubTypes.Type(SchemaOperation.Create.class), @JsonSubTypes.Type(SchemaOperation.Alter.class),
            @JsonSubTypes.Type(SchemaOperation.Rename.class), @JsonSubTypes.Type(SchemaOperation.Truncate.class),
    @JsonSubTypes.Type(SchemaOperation.Drop.class), @JsonSubTypes.Type(SchemaOperation.BeginCopy.class),
            @JsonSubTypes.Type(SchemaOperation.AbandonCopy.class), @JsonSubTypes.Type(SchemaOperation.FinishCopy.class)
})
public sealed interface SchemaOperation {

    /** The tables that it works on, by the names that they have before it. */
    List<TableName> subjects();

    /** For an operation on one table. */
    default TableName subject() {
        return subjects().get(0);
    }

    private static List<TableName> names(List<TableState> tables) {
        return tables.stream().map(TableState::name).toList();
    }

    /** Those of a copy's tables that the target holds already, and whose rows the copy takes the place of. */
    static List<TableName> replacedBy(List<TableState> copied) {
        return copied.stream().filter(TableState::shadow).map(TableState::name).toList();
    }

    record Create(Table table) implements SchemaOperation {
        @Override
        public List<TableName> subjects() {
            return List.of(table.name());
        }
    }

    /**
     * A change that leaves every value as it is. Columns are matched by id.
     *
     * @param keptBefore columns that only the target has
     * @param fills by column id, the encoded field for each added column that is not filled with null
     */
    record Alter(Table before, Table after, List<Column> keptBefore, List<Column> keptAfter, Map<Integer, byte[]> fills)
            implements SchemaOperation {
        @Override
        public List<TableName> subjects() {
            return List.of(before.name());
        }

        public Table targetBefore() {
            return before.withColumns(Stream.concat(before.columns().stream(), keptBefore.stream())
                    .toList());
        }

        public Table targetAfter() {
            return after.withColumns(
                    Stream.concat(after.columns().stream(), keptAfter.stream()).toList());
        }
    }

    /** The moves happen at once: one may take the name that another gives up. */
    record Rename(List<Move> moves) implements SchemaOperation {
        public record Move(TableName from, TableName to) {}

        @Override
        public List<TableName> subjects() {
            return moves.stream().map(Move::from).toList();
        }
    }

    record Truncate(TableName name) implements SchemaOperation {
        @Override
        public List<TableName> subjects() {
            return List.of(name);
        }
    }

    record Drop(TableName name) implements SchemaOperation {
        @Override
        public List<TableName> subjects() {
            return List.of(name);
        }
    }

    /** Makes an empty place for each table's chunks. */
    record BeginCopy(long copy, List<TableState> tables) implements SchemaOperation {
        @Override
        public List<TableName> subjects() {
            return names(tables);
        }
    }

    /** Discards the copy's shadows, chunk records and spool. */
    record AbandonCopy(long copy, List<TableState> tables) implements SchemaOperation {
        @Override
        public List<TableName> subjects() {
            return names(tables);
        }
    }

    /**
     * Applies the spool and puts the tables into service.
     *
     * @param exactAt the transactions that the chunks hold, if that is known; otherwise they may hold any of the spool
     * @param ranges present if the chunks of a stream were read at known positions, and the spool has keys
     */
    record FinishCopy(
            long copy,
            List<TableState> tables,
            @Nullable Position exactAt,
            @Nullable List<Chunk.Range> ranges) implements SchemaOperation {
        @Override
        public List<TableName> subjects() {
            return names(tables);
        }
    }
}
