package dev.literatim.verify;

import static java.util.Objects.requireNonNull;

import dev.literatim.compare.Reading;
import dev.literatim.compare.View;
import dev.literatim.schema.TableName;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The rows of some buckets that differ, matched by key. Each side is filled by a thread of its own. */
final class MismatchedRows {
    private static final int LONGEST_SHOWN = 60;
    /** Pairing tries each row with every other. */
    private static final int MOST_PAIRED = 2000;

    private final TableName table;
    private final List<String> names;
    private final List<Reading.Look> looks;
    private final boolean keyless;
    private final int[] key;
    private final Map<List<Cell>, Seen> source = new LinkedHashMap<>();
    private final Map<List<Cell>, Seen> target = new LinkedHashMap<>();

    /** A value that takes little memory, however long it is. The digest is empty unless the start is only a part. */
    private record Cell(@Nullable ByteBuffer start, String digest) {
        static Cell of(byte @Nullable [] value) {
            return value == null || value.length <= LONGEST_SHOWN
                    ? new Cell(value == null ? null : ByteBuffer.wrap(value), "")
                    : new Cell(
                            ByteBuffer.wrap(Arrays.copyOf(value, LONGEST_SHOWN)),
                            "… (%d bytes, MD5 %s)"
                                    .formatted(
                                            value.length,
                                            HexFormat.of()
                                                    .formatHex(
                                                            BucketDigests.md5().digest(value))));
        }
    }

    /** The first row that had some key, and how many did. */
    private record Seen(List<Cell> cells, List<byte @Nullable []> locator, long count) {}

    MismatchedRows(TableName table, View view) {
        this.table = table;
        names = view.names();
        looks = view.looks();
        keyless = view.keyless();
        key = view.key();
    }

    void inSource(byte[] @Nullable [] row) {
        add(source, row);
    }

    void inTarget(byte[] @Nullable [] row) {
        add(target, row);
    }

    private void add(Map<List<Cell>, Seen> side, byte[] @Nullable [] row) {
        List<Cell> cells = Arrays.stream(row, 0, names.size()).map(Cell::of).toList();
        side.merge(
                Arrays.stream(key).mapToObj(cells::get).toList(),
                new Seen(cells, Arrays.asList(Arrays.copyOfRange(row, names.size(), row.length)), 1),
                (first, next) -> new Seen(first.cells(), first.locator(), first.count() + 1));
    }

    Verdict verdict() {
        List<Difference> differences = new ArrayList<>();
        List<Verdict.Spoiled> spoiled = new ArrayList<>();
        Set<List<Cell>> keys = new LinkedHashSet<>(source.keySet());
        keys.addAll(target.keySet());
        for (List<Cell> one : keys) {
            Seen wanted = source.get(one);
            Seen found = target.get(one);
            long surplus = (found == null ? 0 : found.count()) - (wanted == null ? 0 : wanted.count());
            List<Difference.Value> values = wanted == null || found == null ? List.of() : changed(wanted, found);
            if (surplus != 0 || !values.isEmpty()) {
                Difference.Kind kind = surplus < 0
                        ? Difference.Kind.MISSING
                        : surplus > 0 ? Difference.Kind.EXTRA : Difference.Kind.CHANGED;
                differences.add(new Difference(kind, shown(one), values, Math.max(1, Math.abs(surplus)), null));
                spoiled.add(new Verdict.Spoiled(
                        wanted == null ? null : wanted.locator(), found == null ? null : found.locator()));
            }
        }
        return new Verdict(
                table,
                0,
                keyless && differences.size() <= MOST_PAIRED ? paired(differences) : differences,
                false,
                spoiled);
    }

    /** Without a key, a missing row and an extra one that differ in a single column are shown as one changed row. */
    private static List<Difference> paired(List<Difference> differences) {
        List<Difference> paired = new ArrayList<>(differences);
        for (Difference missing : differences.stream()
                .filter(one ->
                        one.kind() == Difference.Kind.MISSING && one.key().size() > 1)
                .toList()) {
            paired.stream()
                    .filter(extra -> extra.kind() == Difference.Kind.EXTRA
                            && extra.count() == missing.count()
                            && between(missing, extra).size() == 1)
                    .findFirst()
                    .ifPresent(extra -> {
                        paired.set(
                                paired.indexOf(missing),
                                new Difference(
                                        Difference.Kind.CHANGED,
                                        missing.key(),
                                        between(missing, extra),
                                        missing.count(),
                                        null));
                        paired.remove(extra);
                    });
        }
        return paired;
    }

    private static List<Difference.Value> between(Difference missing, Difference extra) {
        return missing.key().entrySet().stream()
                .map(cell -> new Difference.Value(
                        cell.getKey(),
                        cell.getValue(),
                        requireNonNull(extra.key().get(cell.getKey()))))
                .filter(value -> !value.source().equals(value.target()))
                .limit(2)
                .toList();
    }

    private List<Difference.Value> changed(Seen wanted, Seen found) {
        return IntStream.range(0, names.size())
                .filter(i -> !wanted.cells().get(i).equals(found.cells().get(i)))
                .mapToObj(i -> new Difference.Value(
                        names.get(i),
                        shown(i, wanted.cells().get(i)),
                        shown(i, found.cells().get(i))))
                .toList();
    }

    private Map<String, String> shown(List<Cell> cells) {
        Map<String, String> shown = new LinkedHashMap<>();
        for (int i = 0; i < key.length; i++) {
            shown.put(names.get(key[i]), shown(key[i], cells.get(i)));
        }
        return shown;
    }

    @SuppressWarnings("ByteBufferBackingArray") // it wraps a whole array
    private String shown(int column, Cell cell) {
        return looks.get(column).show(cell.start() == null ? null : cell.start().array()) + cell.digest();
    }
}
