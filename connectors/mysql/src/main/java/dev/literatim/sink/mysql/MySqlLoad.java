package dev.literatim.sink.mysql;

import static java.util.stream.Collectors.joining;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import dev.literatim.encode.Fields;
import dev.literatim.encode.MySqlFormat;
import dev.literatim.schema.Column;
import dev.literatim.schema.DataType;
import dev.literatim.schema.Table;
import dev.literatim.sink.sql.Dialect;
import dev.literatim.sink.sql.PhysicalTable;
import dev.literatim.sink.sql.SqlSession;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Loads lines with LOAD DATA, or with INSERT where the server forbids that or a value would not survive it. */
final class MySqlLoad {
    private static final int STATEMENT_BYTES = 1 << 20;
    private static final int TRUNCATED = 1265;

    /** These say that a character set is old, and nothing about a value. */
    private static final Set<Integer> DEPRECATIONS = Set.of(1287, 3719);

    private final SqlSession session;
    private final Dialect dialect;
    private final MySqlValues values;
    private final Bytes plain = new Bytes();
    private @Nullable Boolean infileAllowed;

    MySqlLoad(SqlSession session, MySqlValues values) {
        this.session = session;
        this.dialect = session.dialect();
        this.values = values;
    }

    void load(PhysicalTable place, byte[] lines, int length) {
        try {
            send(place, lines, length);
        } catch (SqlSession.Rejected rejected) {
            throw RejectedValues.explain(rejected, place.table(), new Cursor(lines, 0, length));
        }
    }

    private void send(PhysicalTable place, byte[] lines, int length) {
        if (infileAllowed == null) {
            infileAllowed = session.query("SELECT @@local_infile", row -> row.getBoolean(1))
                    .get(0);
        }
        StringJoiner tuples = new StringJoiner(", ");
        plain.clear();
        for (int at = 0; at < length; ) {
            int measure = Fields.measureLine(lines, at);
            // A trigger that the user may not see is noticed only when an INSERT fires it.
            if (measure > 0 && infileAllowed && (at > 0 || !session.inspector().hidesTriggers(place.name()))) {
                plain.put(lines, at, measure);
            } else {
                List<Fields.Field> fields = Fields.readLine(new Cursor(lines, at, Math.abs(measure)));
                long foreseen = IntStream.range(0, fields.size())
                        .filter(i -> values.drawsWarning(
                                place.table().columns().get(i).type(), fields.get(i)))
                        .count();
                if (foreseen > 0) {
                    write(place, "INSERT IGNORE" + into(place) + tuple(place.table(), fields), null, foreseen);
                } else {
                    tuples.add(tuple(place.table(), fields));
                }
            }
            at += Math.abs(measure);
            if (tuples.length() >= STATEMENT_BYTES || (at == length && tuples.length() > 0)) {
                write(place, "INSERT" + into(place) + tuples, null, 0);
                tuples = new StringJoiner(", ");
            }
        }
        if (plain.size() > 0) {
            write(place, loadData(place), new ByteArrayInputStream(plain.array(), 0, plain.size()), 0);
        }
        plain.clear();
    }

    private String into(PhysicalTable place) {
        return " INTO " + dialect.quote(place.name()) + " ("
                + dialect.columnList(place.table().columns()) + ") VALUES ";
    }

    private String tuple(Table table, List<Fields.Field> fields) {
        return IntStream.range(0, fields.size())
                .mapToObj(i -> values.literal(table, table.columns().get(i), fields.get(i)))
                .collect(joining(", ", "(", ")"));
    }

    private String loadData(PhysicalTable place) {
        StringJoiner targets = new StringJoiner(", ", " (", ")");
        StringJoiner conversions = new StringJoiner(", ", " SET ", "").setEmptyValue("");
        Table table = place.table();
        // Beside a SET, these servers give a counter its next number in the place of 0, unless the SET assigns it.
        boolean losesZero = !MySqlValues.versionOf(session).mySqlAtLeast(80_000)
                && table.columns().stream()
                        .anyMatch(column -> conversion(column).isPresent());
        for (Column column : table.columns()) {
            String variable = "@c" + table.columns().indexOf(column);
            Optional<String> value =
                    conversion(column).or(() -> Optional.of("%s").filter(same -> losesZero && mayCount(table, column)));
            targets.add(value.isPresent() ? variable : dialect.quote(column));
            value.ifPresent(pattern -> conversions.add(dialect.quote(column) + " = " + pattern.formatted(variable)));
        }
        return "LOAD DATA LOCAL INFILE 'literatim' INTO TABLE " + dialect.quote(place.name()) + " CHARACTER SET binary"
                + targets + conversions;
    }

    /** The pattern of the expression that makes the column's value of its field, if that needs one. */
    private static Optional<String> conversion(Column column) {
        if (Set.of(DataType.ENUM, DataType.SET, DataType.BIT)
                .contains(column.type().base())) {
            return Optional.of("CAST(%s AS UNSIGNED)");
        }
        return MySqlFormat.sentAsUtf8(column.type()) ? Optional.of("CONVERT(%s USING utf8mb4)") : Optional.empty();
    }

    /** The user may have made a counter of a key that is none on the source. */
    private static boolean mayCount(Table table, Column column) {
        return column.autoIncrement()
                || (column.type().family() == DataType.Family.INTEGER
                        && table.indexes().stream()
                                .anyMatch(index -> index.unique()
                                        && index.onColumnsOnly()
                                        && table.columnsOf(index).contains(column)));
    }

    // LOAD DATA LOCAL turns errors into warnings whatever the mode, and skips rows whose keys are taken.
    private void write(PhysicalTable place, String sql, @Nullable InputStream file, long foreseenTruncations) {
        session.call("take rows for " + place.name(), open -> {
            try (Statement statement = SqlSession.plain(open)) {
                if (file != null) {
                    statement.unwrap(org.mariadb.jdbc.Statement.class).setLocalInfileInputStream(file);
                }
                statement.execute(sql);
                long unlisted = open.unwrap(org.mariadb.jdbc.Connection.class)
                        .getContext()
                        .getWarning();
                long truncations = 0;
                for (SQLWarning warning = statement.getWarnings();
                        warning != null;
                        warning = warning.getNextWarning()) {
                    unlisted--;
                    boolean foreseen = warning.getErrorCode() == TRUNCATED && ++truncations <= foreseenTruncations;
                    if (!foreseen && !DEPRECATIONS.contains(warning.getErrorCode())) {
                        throw new SQLException(warning.getMessage(), "HY000", warning.getErrorCode());
                    }
                }
                if (unlisted > 0) {
                    throw new SQLException(
                            "It has skipped or changed rows, and max_error_count is too low for it to say how.",
                            "HY000",
                            MySqlErrors.FORBIDDEN_BY_OPTION);
                }
                return true;
            }
        });
    }
}
