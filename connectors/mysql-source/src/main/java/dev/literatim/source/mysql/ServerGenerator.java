package dev.literatim.source.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.literatim.config.Endpoint;
import dev.literatim.query.SourceSql;
import dev.literatim.schema.Collation;
import dev.literatim.schema.Column;
import dev.literatim.schema.ColumnType;
import dev.literatim.schema.DataType;
import dev.literatim.schema.Generator;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.TableName;
import dev.literatim.source.mysql.server.LazyConnection;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Runs a generated column's expression over one row of values. It remembers its answers, since a cascade repeats them.
 */
final class ServerGenerator implements Generator {
    private static final int MOST_REMEMBERED = 1000;

    private final LazyConnection source;
    private final Map<String, Optional<byte[]>> answers = new HashMap<>();

    ServerGenerator(Endpoint server) {
        source = new LazyConnection(server);
    }

    @Override
    public Optional<byte[]> generate(TableName table, Column column, Map<Column, Optional<byte[]>> inputs) {
        ColumnType type = column.type();
        String value = "(" + column.generatedFrom() + ")";
        if (type.collation() != null) {
            value = "CONVERT(" + value + " USING " + type.charset() + ")";
            value = type.base() == DataType.CHAR ? "RTRIM(" + value + ")" : value;
        }
        String query = "SELECT IF(%2$s, NULL, v), %2$s FROM (SELECT %1$s v FROM (SELECT %3$s) given) computed"
                .formatted(
                        value,
                        type.collation() == null
                                ? "v NOT BETWEEN %s OR v <> FLOOR(v)".formatted(range(type))
                                : "CHAR_LENGTH(v) > " + type.length(),
                        inputs.entrySet().stream()
                                .map(input -> literal(input.getKey().type(), input.getValue()) + " AS "
                                        + SourceSql.name(input.getKey().name()))
                                .collect(joining(", ")));
        if (answers.size() > MOST_REMEMBERED) {
            answers.clear();
        }
        return answers.computeIfAbsent(query, unused -> {
            List<byte @Nullable []> row = source.get().cells(query).get(0);
            byte[] cell = row.get(0);
            boolean integer =
                    cell == null || type.collation() != null || new String(cell, UTF_8).matches("0|-?[1-9]\\d*");
            if (Arrays.equals(row.get(1), new byte[] {'1'}) || !integer) {
                throw new Refusal(
                                "A cascade has given the generated column %s.%s a value that does not fit its type, and the binlog does not say what the source made of that.%nRun: literatim recopy %1$s"
                                        .formatted(table, column.name()))
                        .about(table);
            }
            return Optional.ofNullable(cell);
        });
    }

    private static String range(ColumnType type) {
        BigInteger values = BigInteger.ONE.shiftLeft(Byte.SIZE * type.base().width());
        BigInteger least =
                type.unsigned() ? BigInteger.ZERO : values.shiftRight(1).negate();
        return least + " AND " + least.add(values).subtract(BigInteger.ONE);
    }

    private static String literal(ColumnType type, Optional<byte[]> cell) {
        Collation collation = type.collation();
        if (collation == null) {
            return "CAST("
                    + cell.map(digits -> new BigInteger(new String(digits, UTF_8)).toString())
                            .orElse("NULL") + (type.unsigned() ? " AS UNSIGNED)" : " AS SIGNED)");
        }
        return cell.map(text -> "_" + collation.charset() + " X'"
                                + HexFormat.of().formatHex(text) + "'")
                        .orElse("CONVERT(NULL USING " + collation.charset() + ")")
                + " COLLATE " + SourceSql.name(collation.name());
    }

    @Override
    public void close() {
        source.close();
    }
}
