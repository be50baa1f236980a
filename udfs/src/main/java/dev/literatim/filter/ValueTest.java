package dev.literatim.filter;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import dev.literatim.encode.Cell;
import dev.literatim.schema.Collation;
import dev.literatim.schema.ColumnType;
import dev.literatim.text.Transcoder;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;

/** What is asked of one column's value, where that is not NULL. With several literals the operator is EQUAL. */
sealed interface ValueTest {
    /** What follows the column's name. */
    String sql(Printer printer);

    /** The result belongs to the thread of its {@link SourceText}. */
    Predicate<Cell> matcher(ColumnType type, SourceText source, Function<String, Transcoder> transcoders);

    record OnScale(Scale scale, Operator operator, List<Scale.Point> points) implements ValueTest {
        @Override
        public String sql(Printer printer) {
            return Printer.comparison(
                    operator, points.stream().map(Scale.Point::sql).toList());
        }

        @Override
        public Predicate<Cell> matcher(ColumnType type, SourceText source, Function<String, Transcoder> transcoders) {
            Function<Cell, BigDecimal> keys = scale.keys(type);
            BigDecimal[] sorted = points.stream().map(Scale.Point::key).sorted().toArray(BigDecimal[]::new);
            return cell -> operator.holds(sign(Arrays.binarySearch(sorted, keys.apply(cell))));
        }
    }

    /** The literals are in cell form. */
    record OfBytes(Operator operator, List<byte[]> literals, Function<byte[], String> spelling) implements ValueTest {
        @Override
        public String sql(Printer printer) {
            return Printer.comparison(operator, literals.stream().map(spelling).toList());
        }

        @Override
        public Predicate<Cell> matcher(ColumnType type, SourceText source, Function<String, Transcoder> transcoders) {
            byte[][] sorted = literals.stream().sorted(Arrays::compareUnsigned).toArray(byte[][]::new);
            return StringCells.matcher(
                    type,
                    transcoders,
                    value -> operator.holds(sign(Arrays.binarySearch(sorted, value, Arrays::compareUnsigned))));
        }
    }

    record BytesLike(LikePattern pattern) implements ValueTest {
        @Override
        public String sql(Printer printer) {
            return Printer.like("_binary " + Printer.hex(pattern.text().getBytes(ISO_8859_1)));
        }

        @Override
        public Predicate<Cell> matcher(ColumnType type, SourceText source, Function<String, Transcoder> transcoders) {
            List<Integer> characters = pattern.characters();
            byte[][] alike = new byte[1 << Byte.SIZE][characters.size()];
            IntStream.range(0, characters.size()).forEach(i -> alike[characters.get(i)][i] = 1);
            LikePattern.Matching matching = pattern.matching();
            return StringCells.matcher(
                    type,
                    transcoders,
                    value -> requireNonNull(matching.matches(new String(value, ISO_8859_1), b -> alike[b])));
        }
    }

    record OfText(Collation collation, Operator operator, List<Term> strings) implements ValueTest {
        @Override
        public String sql(Printer printer) {
            return Printer.comparison(
                    operator,
                    strings.stream()
                            .map(string -> printer.text(string, collation))
                            .toList());
        }

        @Override
        public Predicate<Cell> matcher(ColumnType type, SourceText source, Function<String, Transcoder> transcoders) {
            List<byte[]> literals = strings.stream()
                    .map(string -> Printer.encoded(string, collation, transcoders))
                    .toList();
            return StringCells.matcher(
                    type, transcoders, new TextComparison(source.under(collation, transcoders), operator, literals));
        }
    }

    record TextLike(Collation collation, LikePattern pattern) implements ValueTest {
        private Term string() {
            return new Term(Term.Kind.STRING, pattern.text(), pattern.at());
        }

        @Override
        public String sql(Printer printer) {
            return Printer.like(printer.text(string(), collation));
        }

        @Override
        public Predicate<Cell> matcher(ColumnType type, SourceText source, Function<String, Transcoder> transcoders) {
            CollatedText text = source.under(collation, transcoders);
            ToIntFunction<byte[]> asking =
                    text.asking(TextQuestion.Kind.LIKE, List.of(Printer.encoded(string(), collation, transcoders)));
            Alphabet alike = text.matchesOf(pattern);
            LikePattern.Matching matching = pattern.matching();
            return StringCells.matcher(type, transcoders, value -> {
                String characters = text.decode(value);
                Boolean matches = characters == null ? null : matching.matches(characters, alike::of);
                return matches == null ? asking.applyAsInt(value) == 1 : matches;
            });
        }
    }

    /** From the result of a binary search: how the value compares with a sole literal, and 0 if it is among several. */
    static int sign(int found) {
        return found >= 0 ? 0 : found == -1 ? -1 : 1;
    }
}
