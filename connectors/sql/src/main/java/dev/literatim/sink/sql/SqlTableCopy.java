package dev.literatim.sink.sql;

import dev.literatim.compare.KeyRange;
import dev.literatim.compare.Reading;
import dev.literatim.compare.Rows;
import dev.literatim.compare.SourceCells;
import dev.literatim.compare.SourceExpressions;
import dev.literatim.compare.Spelling;
import dev.literatim.compare.TableCopy;
import dev.literatim.compare.View;
import dev.literatim.mapping.Mapping;
import dev.literatim.mapping.Mask;
import dev.literatim.mapping.Shaping;
import dev.literatim.query.SourceSql;
import dev.literatim.schema.Column;
import dev.literatim.schema.ColumnType;
import dev.literatim.schema.ShapedColumns;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import dev.literatim.union.UnionTable;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A table of a SQL target, with the expressions that read each of its columns on both sides. */
final class SqlTableCopy implements TableCopy {
    private final SqlCopy copy;
    private final PhysicalTable place;
    private final List<Reading> readings;
    private final List<View> views;

    /** The condition for the rows that the source should have, by the name of the table that holds them. */
    private final Map<TableName, String> holders = new LinkedHashMap<>();

    SqlTableCopy(SqlCopy copy, Mapping mapping, Table table, SourceCells source) {
        this.copy = copy;
        Table mapped = mapping.compared(table);
        Table unshaped = mapping.unshaped(table);
        Table shaped = mapping.table(table);
        place = new PhysicalTable(mapped.name(), mapped);
        ShareSql share = new ShareSql(
                copy.session(), shaped.name(), ShapedColumns.shardOf(shaped).orElse(UnionTable.WHOLE));
        holders.put(shaped.name(), share.live(shaped));
        if (mapping.shaping().hasHistory(table.name())) {
            holders.put(Shaping.historyOf(shaped.name()), share.open(ShapedColumns.VALID_TO));
        }
        List<Column> columns = mapped.columns().stream()
                .map(column -> table.findColumn(column.id()).orElse(column))
                .toList();
        List<Reading> unmasked = copy.session().dialect().readings(copy.session(), table, unshaped, source);
        readings = IntStream.range(0, columns.size())
                .mapToObj(i -> i >= unmasked.size()
                        ? constant(columns.get(i))
                        : mapping.mask(table.name(), columns.get(i).name())
                                .map(mask -> new Reading(
                                        masked(
                                                SourceSql.name(columns.get(i).name()),
                                                columns.get(i).type(),
                                                mask),
                                        unmasked.get(i).target(),
                                        unmasked.get(i).look()))
                                .orElse(unmasked.get(i)))
                .toList();
        View view = new View(
                columns.stream().map(Column::name).toList(),
                readings.stream().map(Reading::look).toList(),
                mapped.positionsOf(mapped.keyColumns().isEmpty() ? mapped.columns() : mapped.keyColumns()),
                table.keyColumns().isEmpty(),
                source.from(table),
                readings.stream()
                        .map(reading -> reading.look() == Reading.Look.TEXT
                                ? source.unconverted(reading.source().expression())
                                : reading.source().expression())
                        .toList(),
                table.keyColumns().stream().map(source::cell).toList(),
                rows -> spelled(Reading::source, rows));
        views = holders.size() == 1 ? List.of(view) : List.of(view, view.inHistory());
    }

    private Reading constant(Column column) {
        return Reading.alike(
                SourceSql.text(ShapedColumns.constantOf(column).orElseThrow()),
                copy.rows().field(column),
                Spelling.SAME,
                Reading.Look.TEXT);
    }

    private static Reading.Side masked(String name, ColumnType type, Mask mask) {
        String value =
                switch (type.family()) {
                    case TEXT, ENUM, SET -> SourceExpressions.utf8(name, type);
                    case INTEGER, DECIMAL, YEAR -> name + " + 0";
                    default -> name;
                };
        return new Reading.Side(
                mask instanceof Mask.Hash ? value : "IF(" + name + " IS NULL, NULL, 1)", mask.replacer()::encode);
    }

    @Override
    public List<View> views() {
        return views;
    }

    @Override
    public void scan(KeyRange range, boolean located, List<Rows> consumers) {
        Stream<String> locators =
                located ? place.table().keyColumns().stream().map(copy.rows()::field) : Stream.empty();
        List<String> expressions = Stream.concat(
                        readings.stream().map(reading -> reading.target().expression()), locators)
                .toList();
        Iterator<Rows> next = consumers.iterator();
        holders.forEach((name, condition) -> copy.rows()
                .scan(
                        new PhysicalTable(name, place.table()),
                        expressions,
                        condition + " AND "
                                + range.condition(place.table(), copy.session().dialect()::quote),
                        spelled(Reading::target, next.next())));
    }

    private Rows spelled(Function<Reading, Reading.Side> side, Rows next) {
        Spelling[] spellings =
                readings.stream().map(side).map(Reading.Side::spelling).toArray(Spelling[]::new);
        return row -> {
            for (int i = 0; i < spellings.length; i++) {
                row[i] = row[i] == null ? null : spellings[i].of(row[i]);
            }
            next.accept(row);
        };
    }
}
