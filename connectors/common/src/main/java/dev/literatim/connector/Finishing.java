package dev.literatim.connector;

import dev.literatim.encode.Fields;
import dev.literatim.schema.Column;
import dev.literatim.schema.ForeignKey;
import dev.literatim.schema.Table;
import java.math.BigInteger;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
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
     * @param around runs the statements, with whatever must be out of their way meanwhile
     */
    record Way(List<String> statements, @Nullable String caveat, Consumer<Runnable> around) {
        public Way(List<String> statements, @Nullable String caveat) {
            this(statements, caveat, Runnable::run);
        }

        public static List<Way> only(String... statements) {
            return List.of(new Way(List.of(statements), null));
        }
    }

    /**
     * A column's default, and whether an update sets it to the present time.
     *
     * @param constant the default's value, if it is known; otherwise the column has its text
     * @param comment empty if it has none
     */
    record Automatic(Column column, Fields.@Nullable Field constant, boolean stamped, String comment) {}

    /**
     * Each of these gives the ways to try in turn, and none if there is nothing to do. Empty means that it cannot be
     * done.
     */
    Optional<List<Way>> initial(Table table, Automatic automatic);

    /** For a default that {@link #initial} cannot give. The function has the source compute an expression. */
    default Optional<List<Way>> computedDefault(
            Formula formula, Column column, Function<String, Optional<byte[]>> source) {
        return Optional.empty();
    }

    /** Empty unless the target computes for each row what that holds. */
    Optional<List<Way>> generated(Formula formula, Automatic automatic);

    /** Empty unless the target finds each row to pass, as the source has. */
    Optional<List<Way>> check(Formula formula);

    List<Way> comments(Table table, String comment, List<Automatic> columns);

    /**
     * Makes these columns compare without regard to case, where their collations were not kept.
     *
     * @param table as the pipeline has recorded it, so that its indexes can be found
     */
    default List<Way> ignoringCase(Table table, List<Column> columns) {
        return List.of();
    }

    /** Whether the column is invisible once it is finished. */
    default boolean hides(Column column) {
        return false;
    }

    /** What the application must know to find its way in the tables that the job has made. */
    default List<Finding> advice(List<Table> tables, boolean caseSensitive) {
        return List.of();
    }

    /** What an application's own schema still lacks once its tables are finished. The job has made the others. */
    default List<Finding> gaps(List<Table> applications, List<Table> others) {
        return List.of();
    }

    List<Way> stamps(Table table, List<Automatic> stamped);

    /** Makes a column count on from the source's next value, or from beyond its own highest. */
    List<Way> counter(Table table, Automatic automatic, BigInteger next);

    /**
     * The same for a key of an application's table that takes no number by itself. The application may draw one from a
     * sequence that is named after the table.
     */
    default List<Way> namesake(Table table, Column key, BigInteger next) {
        return List.of();
    }

    /** Keeps out the values that the source's types would not hold. */
    List<Way> checks(Table table);

    Optional<List<Way>> foreignKey(Table table, ForeignKey key, Table parent);

    /** Drops the indexes that served only the job. In an application's table those are all that it has added. */
    List<Way> tidy(Table table);
}
