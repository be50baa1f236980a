package dev.literatim.query;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.literatim.schema.Collation;
import dev.literatim.schema.Collator;
import dev.literatim.schema.ColumnType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Has the source weigh and compare values, many in each query. */
public final class ServerCollator implements Collator {
    /** Well below the columns that a result may have, and the smallest {@code max_allowed_packet}. */
    private static final int AT_ONCE = 500;

    private static final int LONGEST_QUERY = 512 << 10;

    private final Supplier<Queries> source;
    private final Runnable disconnect;

    private final boolean utf8;

    /** @param source connects if need be, also after {@code disconnect} */
    public ServerCollator(Supplier<Queries> source, Runnable disconnect) {
        this(source, disconnect, false);
    }

    private ServerCollator(Supplier<Queries> source, Runnable disconnect, boolean utf8) {
        this.source = source;
        this.disconnect = disconnect;
        this.utf8 = utf8;
    }

    @Override
    public Collator fromUtf8() {
        return new ServerCollator(source, disconnect, true);
    }

    /**
     * Padding makes texts equal whose weights differ in length, so the weights of spaces are taken off the end. Only a
     * first level can be cut like that. MySQL 8 has no way to ask for one. Spaces are taken off under every collation,
     * since a CHAR ignores them.
     */
    @Override
    public List<byte[]> weights(Collation collation, List<byte[]> texts) {
        String level = source.get().version().mySqlAtLeast(80_000) ? "" : " LEVEL 1";
        String space = "CONVERT(' ' USING " + collation.charset() + ") COLLATE " + SourceSql.name(collation.name());
        List<byte[]> weights = select(Stream.concat(
                        Stream.of(space),
                        texts.stream()
                                .map(text -> collation.padsSpaces()
                                        ? "RTRIM(" + literal(collation, text) + ")"
                                        : literal(collation, text)))
                .map(text -> "WEIGHT_STRING(" + text + level + ")")
                .toList());
        UnaryOperator<byte[]> first = weight -> collation.name().matches(".*_0900_a.*") ? firstLevel(weight) : weight;
        return weights.stream()
                .skip(1)
                .map(weight -> withoutEnding(first.apply(weight), first.apply(weights.get(0))))
                .toList();
    }

    /** Each weight has two bytes, and a zero ends a level. */
    private static byte[] firstLevel(byte[] weight) {
        int end = 0;
        while (end + 1 < weight.length && (weight[end] | weight[end + 1]) != 0) {
            end += 2;
        }
        return Arrays.copyOf(weight, end);
    }

    /** One of MariaDB's Thai collations pads with zeros. */
    private static byte[] withoutEnding(byte[] weight, byte[] space) {
        int end = weight.length;
        while (true) {
            if (space.length > 0
                    && end >= space.length
                    && Arrays.equals(weight, end - space.length, end, space, 0, space.length)) {
                end -= space.length;
            } else if (end > 0 && weight[end - 1] == 0) {
                end--;
            } else {
                return Arrays.copyOf(weight, end);
            }
        }
    }

    @Override
    public int[] compare(ColumnType type, List<Pair> pairs) {
        return numbers(pairs, (left, right) -> comparison(type, left, right));
    }

    @Override
    public int[] like(Collation collation, List<Pair> pairs) {
        return numbers(
                pairs,
                (text, pattern) -> "(%s LIKE %s ESCAPE '%s')"
                        .formatted(literal(collation, text), literal(collation, pattern), LIKE_ESCAPE));
    }

    @Override
    public int[] among(Collation collation, List<byte[]> texts, List<byte[]> members) {
        String select = members.stream()
                .map(member -> literal(collation, member))
                .collect(joining(", ", "SELECT v IN (", ") FROM ("));
        IntStream.Builder answers = IntStream.builder();
        for (int asked = 0; asked < texts.size(); ) {
            StringJoiner rows = new StringJoiner(" UNION ALL ");
            for (int n = 0; n < AT_ONCE && asked < texts.size() && rows.length() < LONGEST_QUERY; n++) {
                rows.add("SELECT " + n + " n, " + literal(collation, texts.get(asked++)) + " v");
            }
            source.get()
                    .rows(select + rows + ") texts ORDER BY n")
                    .forEach(row -> answers.add(Integer.parseInt(row.get(0))));
        }
        return answers.build().toArray();
    }

    private int[] numbers(List<Pair> pairs, BiFunction<byte[], byte[], String> expression) {
        return select(pairs.stream()
                        .map(pair -> expression.apply(
                                pair.left().copy().rest(), pair.right().copy().rest()))
                        .toList())
                .stream()
                .mapToInt(number -> Integer.parseInt(new String(number, UTF_8)))
                .toArray();
    }

    private String comparison(ColumnType type, byte[] left, byte[] right) {
        Collation collation = type.collation();
        Function<byte[], String> value = cell -> collation == null
                ? "CAST(" + SourceSql.text(new String(cell, UTF_8)) + " AS " + type.base() + ")"
                : literal(collation, cell);
        return "(%1$s > %2$s) - (%1$s < %2$s)".formatted(value.apply(left), value.apply(right));
    }

    private String literal(Collation collation, byte[] text) {
        String bytes = " X'" + HexFormat.of().formatHex(text) + "'";
        return (utf8
                        ? "CONVERT(_utf8mb4" + bytes + " USING " + collation.charset() + ")"
                        : "_" + collation.charset() + bytes)
                + " COLLATE " + SourceSql.name(collation.name());
    }

    private List<byte[]> select(List<String> expressions) {
        List<byte[]> values = new ArrayList<>();
        while (values.size() < expressions.size()) {
            StringJoiner query = new StringJoiner(", ", "SELECT ", "");
            for (int i = values.size();
                    i < Math.min(expressions.size(), values.size() + AT_ONCE) && query.length() < LONGEST_QUERY;
                    i++) {
                query.add(expressions.get(i) + " v");
            }
            source.get().cells(query.toString()).get(0).forEach(cell -> values.add(requireNonNull(cell)));
        }
        return values;
    }

    @Override
    public void close() {
        disconnect.run();
    }
}
