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
     * Their triggers are struck from what was found.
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

    /** The caveat for a foreign key that old rows break. */
    static String unvalidated(Dialect dialect, TableName table, String key) {
        return "It holds for new rows only. Some rows have no parent, or spell its key in another way. Mend them, then: ALTER TABLE "
                + dialect.quote(table) + " VALIDATE CONSTRAINT " + dialect.quote(key) + ";";
    }

    /** Whether the target can compute a condition for each row, and finds it true for none. It only reads. */
    static boolean holdsForNone(SqlSession session, Table table, String condition) {
        try {
            return session.strings("SELECT 1 FROM " + session.dialect().quote(table.name()) + " WHERE " + condition
                            + " LIMIT 1")
                    .isEmpty();
        } catch (SqlSession.Rejected rejected) {
            session.rollBack();
            return false;
        }
    }

    static List<Column> referred(ForeignKey key, Table parent) {
        return key.parentColumns().stream()
                .flatMap(name -> parent.findColumn(name).stream())
                .toList();
    }
}
