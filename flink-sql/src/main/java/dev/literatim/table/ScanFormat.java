package dev.literatim.table;

import dev.literatim.bytes.Bytes;
import dev.literatim.catalog.TableFilter;
import dev.literatim.encode.CellEncoder;
import dev.literatim.encode.Format;
import dev.literatim.encode.Row;
import dev.literatim.encode.RowEncoder;
import dev.literatim.mapping.Encoding;
import dev.literatim.schema.Column;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import dev.literatim.text.Transcoder;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Spells each change once for each scan that reads its table, and refuses a table that a scan's declaration does not
 * fit.
 */
record ScanFormat(List<Scan> scans) implements Format {
    /** The numbers of the table's scans. */
    IntStream numbersOf(TableName table) {
        return IntStream.range(0, scans.size())
                .filter(i -> scans.get(i).tables().filter().includes(table));
    }

    private List<Scan> of(Table table) {
        return numbersOf(table.name()).mapToObj(scans::get).toList();
    }

    TableFilter filter() {
        return new TableFilter(
                scans.stream().map(scan -> scan.tables().pattern()).distinct().toList(), List.of());
    }

    /** Only the values of an added column are spelled by this, and no running query reads one. */
    @Override
    public CellEncoder cellEncoder(TableName table, Column column, Function<String, Transcoder> transcoders) {
        return CellEncoder.VERBATIM;
    }

    @Override
    public RowEncoder rowEncoder(Table table, Function<String, Transcoder> transcoders) {
        requireFit(table);
        List<RowEncoder> encoders = numbersOf(table.name())
                .<RowEncoder>mapToObj(i -> new ScanEncoder(i, scans.get(i), table, transcoders))
                .toList();
        return encoders.size() == 1 ? encoders.get(0) : new EachScan(encoders);
    }

    @Override
    public boolean holdsTables() {
        return false;
    }

    @Override
    public boolean followsRenames() {
        return false;
    }

    @Override
    public Predicate<Column> reads(Table table) {
        Set<Integer> ids = of(table).stream()
                .flatMap(scan -> Stream.concat(scan.columns(table).stream(), scan.identity(table).stream()))
                .map(Column::id)
                .collect(Collectors.toSet());
        return column -> ids.contains(column.id());
    }

    @Override
    public void requireFit(Table table) {
        for (Scan scan : of(table)) {
            scan.fields().forEach(field -> requireFit(table, field));
            requireKey(table, scan.key());
            for (Encoding encoding : scan.options().encodings()) {
                if (table.columns().stream()
                        .noneMatch(column -> encoding.columns().matches(table.name(), column.name()))) {
                    throw new Refusal(
                            "'encoding' has the rule %s, which names no column of %s.%nCorrect it, or take it out."
                                    .formatted(encoding.columns().typed(), table.name()));
                }
            }
        }
    }

    private static void requireFit(Table table, Field field) {
        Column column = table.findColumn(field.name())
                .orElseThrow(() -> new Refusal(
                        "The query reads %s, and %s has no such column. It has %s.%nChange the query, and start the job again without its state."
                                .formatted(field.name(), table.name(), names(table.columns()))));
        FieldEncoders encoders = new FieldEncoders(column.type(), field);
        if (!encoders.fits()) {
            throw new Refusal("%s.%s is %s, whose values the query's %s cannot hold.%n%s"
                    .formatted(table.name(), column.name(), column.type().base(), field.typeName(), encoders.remedy()));
        }
    }

    /**
     * Flink keeps one row for each value of a declared key. During a copy, two rows may seem to have one value of any
     * other unique index.
     */
    private static void requireKey(Table table, List<String> declared) {
        List<Column> key = table.keyColumns();
        if (declared.isEmpty()
                || (!key.isEmpty()
                        && key.stream()
                                .allMatch(column -> declared.stream().anyMatch(column.name()::equalsIgnoreCase)))) {
            return;
        }
        throw new Refusal(
                "The query has the primary key (%s), and %s has %s, so Flink could take two rows for one.%nDeclare the table with %s, as a catalog does when the query is planned again."
                        .formatted(
                                String.join(", ", declared),
                                table.name(),
                                key.isEmpty() ? "none" : "the key (" + names(key) + ")",
                                key.isEmpty() ? "no key" : "that key"));
    }

    private static String names(List<Column> columns) {
        return columns.stream().map(Column::name).collect(Collectors.joining(", "));
    }

    /** A row can be retracted only while its values are spelled as they were, and go to the same bucket. */
    @Override
    public @Nullable String obstacle(Table before, Table after) {
        requireFit(after);
        for (Scan scan : of(after)) {
            if (!spellings(scan, before, scan.fields()).equals(spellings(scan, after, scan.fields()))) {
                return "a column that the query reads has other values now";
            }
            if (!identities(scan, before).equals(identities(scan, after))) {
                return "its rows are told apart by other values now";
            }
        }
        return null;
    }

    private static List<String> identities(Scan scan, Table table) {
        return spellings(
                scan,
                table,
                scan.identity(table).stream().map(ScanEncoder::identifying).toList());
    }

    private static List<String> spellings(Scan scan, Table table, List<Field> fields) {
        return fields.stream()
                .flatMap(field -> table.findColumn(field.name()).stream()
                        .map(column -> column.id() + " " + new FieldEncoders(column.type(), field).spelling() + " "
                                + scan.options().recodes(table.name(), column)))
                .toList();
    }

    private record EachScan(List<RowEncoder> encoders) implements RowEncoder {
        @Override
        public void from(String position, long epochMillis, boolean cascaded) {
            encoders.forEach(encoder -> encoder.from(position, epochMillis, cascaded));
        }

        @Override
        public void copied(Row row, Bytes out) {
            encoders.forEach(encoder -> encoder.copied(row, out));
        }

        @Override
        public void inserted(Row row, Bytes out) {
            encoders.forEach(encoder -> encoder.inserted(row, out));
        }

        @Override
        public void updated(Row before, Row after, Bytes out) {
            encoders.forEach(encoder -> encoder.updated(before, after, out));
        }

        @Override
        public void deleted(Row row, Bytes out) {
            encoders.forEach(encoder -> encoder.deleted(row, out));
        }
    }
}
