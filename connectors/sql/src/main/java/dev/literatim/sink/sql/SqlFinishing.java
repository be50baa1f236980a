package dev.literatim.sink.sql;

import dev.literatim.connector.Finishing;
import dev.literatim.schema.Column;
import dev.literatim.schema.ForeignKey;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import java.util.List;
import java.util.function.Function;

/** What the dialects share of the cut-over's statements. */
public interface SqlFinishing extends Finishing {

    /**
     * The statements that remove those of the stamps and checks which would keep a job from filling the table again.
     */
    default List<String> undoing(TableName name, TargetTable table) {
        return List.of();
    }

    static String clause(Dialect dialect, Table table, ForeignKey key, Table parent) {
        Function<ForeignKey.Action, String> words = action -> action == ForeignKey.Action.RESTRICT
                ? "NO ACTION"
                : action.name().replace('_', ' ');
        return "ADD CONSTRAINT %s FOREIGN KEY (%s) REFERENCES %s (%s) ON DELETE %s ON UPDATE %s"
                .formatted(
                        dialect.quote(key.name()),
                        dialect.columnList(table.columnsOf(key)),
                        dialect.quote(parent.name()),
                        dialect.columnList(referred(key, parent)),
                        words.apply(key.onDelete()),
                        words.apply(key.onUpdate()));
    }

    static List<Column> referred(ForeignKey key, Table parent) {
        return key.parentColumns().stream()
                .flatMap(name -> parent.findColumn(name).stream())
                .toList();
    }
}
