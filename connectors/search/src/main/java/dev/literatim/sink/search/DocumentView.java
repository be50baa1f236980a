package dev.literatim.sink.search;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.literatim.compare.JsonSpelling;
import dev.literatim.compare.Reading;
import dev.literatim.compare.Rows;
import dev.literatim.compare.SourceCells;
import dev.literatim.compare.Spelling;
import dev.literatim.compare.View;
import dev.literatim.documents.Document;
import dev.literatim.documents.Relation;
import dev.literatim.encode.CellEncoder;
import dev.literatim.encode.JsonObjects;
import dev.literatim.query.SourceSql;
import dev.literatim.schema.Column;
import dev.literatim.schema.DataType;
import dev.literatim.schema.Table;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Rows that can be read both from the source and out of a table's documents: its own, or those that a relation puts
 * into them, which the source joins for itself. Cells are in their JSON spelling.
 *
 * @param key how many of the first cells identify a row
 */
record DocumentView(
        String from,
        List<String> expressions,
        List<String> names,
        List<CellEncoder> encoders,
        List<Spelling> spellings,
        int key,
        Function<Document, Stream<List<String>>> rows) {
    static DocumentView own(SearchTarget target, Table table, SourceCells source) {
        Table mapped = target.mapping().compared(table);
        List<Column> columns = Stream.concat(mapped.keyColumns().stream(), mapped.columns().stream())
                .distinct()
                .toList();
        return new DocumentView(
                source.from(table),
                columns.stream().map(column -> source.cell(table, column)).toList(),
                columns.stream().map(Column::name).toList(),
                encoders(target, table, columns, source).toList(),
                spellings(columns.stream()),
                mapped.keyColumns().size(),
                document -> Stream.of(document.exactValues(columns)));
    }

    static DocumentView related(SearchTarget target, Table host, Relation relation, Table related, SourceCells source) {
        List<Column> key = target.mapping().compared(host).keyColumns();
        Relation.Join join =
                relation.join(target.mapping().compared(host), target.mapping().compared(related));
        List<String> cells = Stream.concat(
                        IntStream.range(0, key.size()).mapToObj(i -> "h.c" + i),
                        IntStream.range(0, join.taken().size()).mapToObj(i -> "r.c" + i))
                .toList();
        boolean nested = relation.kind() == Relation.Kind.NEST;
        return new DocumentView(
                side(source, host, key, join.inHost()) + " h JOIN "
                        + side(source, related, join.taken(), join.inRelated()) + " r ON "
                        + IntStream.range(0, join.inHost().size())
                                .mapToObj(i -> "h.j" + i + " = r.j" + i)
                                .collect(joining(" AND ")),
                cells,
                Stream.concat(
                                key.stream().map(Column::name),
                                join.taken().stream().map(column -> relation.field() + "." + column.name()))
                        .toList(),
                Stream.concat(encoders(target, host, key, source), encoders(target, related, join.taken(), source))
                        .toList(),
                spellings(Stream.concat(key.stream(), join.taken().stream())),
                key.size() + (nested ? join.taken().size() : 0),
                document -> (nested
                                ? Document.items(document.get(relation.field())).stream()
                                : Stream.of(document.get(relation.field())))
                        .filter(row -> !row.equals(Document.NULL))
                        .map(row -> Stream.concat(
                                        document.values(key).stream(),
                                        Document.parse(row).exactValues(join.taken()).stream())
                                .toList()));
    }

    private static String side(SourceCells source, Table table, List<Column> cells, List<Column> joined) {
        return Stream.concat(
                        IntStream.range(0, cells.size()).mapToObj(i -> source.cell(table, cells.get(i)) + " c" + i),
                        IntStream.range(0, joined.size())
                                .mapToObj(i -> SourceSql.name(
                                                table.column(joined.get(i).id()).name()) + " j" + i))
                .collect(joining(", ", "(SELECT ", " FROM " + source.from(table) + ")"));
    }

    private static Stream<CellEncoder> encoders(
            SearchTarget target, Table table, List<Column> columns, SourceCells source) {
        return columns.stream().map(column -> {
            CellEncoder usual = target.format()
                    .cellEncoder(table.name(), table.findColumn(column.id()).orElse(column), source::transcoder);
            return JsonObjects.hasTwoNulls(column) ? tellingNullsApart(usual) : usual;
        });
    }

    private static CellEncoder tellingNullsApart(CellEncoder json) {
        return (cell, offset, length, out) -> {
            if (length > 0 && cell[offset] == 'n') {
                out.putUtf8(Document.JSON_NULL);
            } else {
                json.write(cell, offset, length, out);
            }
        };
    }

    private static List<Spelling> spellings(Stream<Column> columns) {
        return columns.map(column ->
                        column.type().family() == DataType.Family.JSON ? new JsonSpelling("\0", true) : Spelling.SAME)
                .toList();
    }

    View view() {
        return new View(
                names,
                Collections.nCopies(names.size(), Reading.Look.NUMBER),
                IntStream.range(0, key).toArray(),
                false,
                from,
                expressions,
                List.of(),
                next -> cells -> next.accept(row(i -> Optional.ofNullable(cells[i])
                        .map(encoders.get(i)::encode)
                        .orElse(Document.NULL.getBytes(UTF_8)))));
    }

    void fromDocument(Document document, Rows visitor) {
        rows.apply(document)
                .forEach(cells -> visitor.accept(row(i -> cells.get(i).getBytes(UTF_8))));
    }

    private byte[] @Nullable [] row(IntFunction<byte[]> cells) {
        byte[] @Nullable [] row = new byte[names.size()][];
        for (int i = 0; i < row.length; i++) {
            row[i] = spellings.get(i).of(cells.apply(i));
        }
        return row;
    }
}
