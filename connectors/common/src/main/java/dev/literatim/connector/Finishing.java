package dev.literatim.connector;

import dev.literatim.encode.Fields;
import dev.literatim.schema.Column;
import dev.literatim.schema.ForeignKey;
import dev.literatim.schema.Table;
import java.math.BigInteger;
import java.util.List;
import java.util.Optional;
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
}
