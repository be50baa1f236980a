package dev.literatim.sink.sql;

import dev.literatim.encode.Fields;
import dev.literatim.schema.Column;
import dev.literatim.schema.ForeignKey;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import java.math.BigInteger;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Words the DDL that would be in a job's way, and that an application needs. All tables are the target's, and it runs
 * nothing itself.
 */
public interface Finishing {
    /** The ways that the servers write the time of the statement. */
    Pattern NOW = Pattern.compile("(?i)\\(?(?:current_timestamp|now|localtimestamp|localtime)(?:\\(\\d?\\))?\\)?");

    /**
     * One way to do a piece of work. Running it twice does no harm.
     *
     * @param caveat what the user must still do if this way is taken
     */
    record Way(List<String> statements, @Nullable String caveat) {
        public static List<Way> only(String... statements) {
            return List.of(new Way(List.of(statements), null));
        }
    }

    /**
     * A column's default, and whether an update sets it to the present time.
     *
     * @param constant the default's value, if it is known; otherwise the column has its text
     */
    record Automatic(Column column, Fields.@Nullable Field constant, boolean stamped) {}

    /**
     * Each of these gives the ways to try in turn, and none if there is nothing to do. Empty means that it cannot be
     * done.
     */
    Optional<List<Way>> initial(Table table, Automatic automatic);

    List<Way> stamps(Table table, List<Automatic> stamped);

    /** Makes a column count on from the source's next value, or from beyond its own highest. */
    List<Way> counter(Table table, Column column, BigInteger next);

    /** Keeps out the values that the source's types would not hold. */
    List<Way> checks(Table table);

    Optional<List<Way>> foreignKey(Table table, ForeignKey key, Table parent);

    /** Drops the indexes that served only the job. */
    List<Way> tidy(Table table);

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
