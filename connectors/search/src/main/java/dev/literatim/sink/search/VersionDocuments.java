package dev.literatim.sink.search;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.literatim.bytes.Bytes;
import dev.literatim.documents.Document;
import dev.literatim.documents.DocumentId;
import dev.literatim.encode.CellEncoder;
import dev.literatim.history.ChangeClock;
import dev.literatim.keyvalue.Histories;
import dev.literatim.mapping.Shaping;
import dev.literatim.mapping.Share;
import dev.literatim.schema.Column;
import dev.literatim.schema.ShapedColumns;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import dev.literatim.text.JsonText;
import dev.literatim.text.Transcoder;
import dev.literatim.union.UnionTable;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * The documents of histories. A row's open version has the row's id, and gets another when it ends. That one is written
 * first, so that whatever a crash leaves can be {@linkplain #undo undone}.
 */
final class VersionDocuments implements Histories.Store {
    private static final String FROM = ShapedColumns.VALID_FROM.name();
    private static final String TO = ShapedColumns.VALID_TO.name();
    private static final String GAP_FROM = ShapedColumns.GAP_FROM.name();
    private static final String GAP_TO = ShapedColumns.GAP_TO.name();

    private final Places places;
    private final Lookup lookup;
    private final Bulk bulk;
    private final SharedDocuments documents;
    private final CellEncoder times;

    VersionDocuments(SearchTarget target, Places places, Lookup lookup, Bulk bulk) {
        this.places = places;
        this.lookup = lookup;
        this.bulk = bulk;
        documents = new SharedDocuments(lookup, bulk, 0);
        times = target.documents()
                .cells()
                .of(
                        ShapedColumns.VALID_FROM.type(),
                        charset -> Transcoder.forUnicode(charset).orElseThrow());
    }

    private String spelled(@Nullable Long time) {
        return time == null ? Document.NULL : new String(times.encode(ShapedColumns.cell(time)), UTF_8);
    }

    /** Null counts as the end of time. */
    private static long timeIn(Document document, String field) {
        String spelled = document.get(field);
        return spelled.equals(Document.NULL)
                ? Long.MAX_VALUE
                : ChronoUnit.MICROS.between(Instant.EPOCH, Instant.parse(Document.text(spelled)));
    }

    /** Takes a row's document, with nothing of other tables in it. */
    void put(NamedIndex place, String id, Document row, long from, @Nullable Long to) {
        Map<String, String> period = new LinkedHashMap<>();
        period.put(FROM, spelled(from));
        period.put(TO, spelled(to));
        bulk.add(
                place,
                to == null ? id : DocumentId.ofVersion(id, to),
                row.with(period).bytes());
    }

    /** Writes an open version again with its end. The open one is still to be replaced, after a drain. */
    void close(NamedIndex place, String id, Document open, long time) {
        long from = timeIn(open, FROM);
        if (from < time) {
            put(place, id, open, from, time);
        }
    }

    @Override
    public Optional<UnionTable> union(TableName table) {
        return Optional.ofNullable(places.shared.get(table)).map(Placement.Shared::union);
    }

    private Optional<NamedIndex> sound(TableName name) {
        return places.inService(name).filter(place -> !places.lost(place));
    }

    @Override
    public void end(Share share, long time) {
        sound(share.history().table())
                .ifPresent(place -> documents.each(place, Scroll.openVersionsOf(share), place, page -> {
                    page.forEach((id, open) -> close(place, id, open, time));
                    bulk.drain();
                    page.keySet().forEach(id -> bulk.add(place, id, null));
                }));
    }

    @Override
    public void begin(Table table, long time) {
        Share share = Share.of(table);
        end(share, time);
        NamedIndex history = places.inService(share.history().table()).orElseThrow();
        List<Column> columns = columnsOf(table);
        boolean soft = ShapedColumns.keepsDeleted(table);
        sound(table.name())
                .ifPresent(rows -> documents.each(
                        rows,
                        Scroll.of(share),
                        history,
                        page -> page.forEach((id, row) -> {
                            if (!soft || SharedDocuments.isLive(row)) {
                                put(history, id, row.only(columns), time, null);
                            }
                        })));
    }

    /** Those of a mapped table that its versions have. */
    static List<Column> columnsOf(Table table) {
        return table.columns().stream()
                .filter(column -> column.id() != ShapedColumns.DELETED_AT.id())
                .toList();
    }

    @Override
    public void putGap(Share share, long from, @Nullable Long to) {
        Map<String, String> gap = new LinkedHashMap<>();
        if (!share.isWhole()) {
            Bytes shard = new Bytes();
            JsonText.putString(share.shard(), shard);
            gap.put(ShapedColumns.SHARD_NAME, shard.toString());
        }
        gap.put(GAP_FROM, spelled(from));
        String id = DocumentId.of(List.copyOf(gap.values()));
        gap.put(GAP_TO, spelled(to));
        sound(Shaping.gapsOf(share.table())).ifPresent(place -> {
            bulk.add(place, id, new Document(gap).bytes());
            bulk.drain();
            lookup.written(place);
        });
    }

    /**
     * Takes every history back to the time of the last commit. What a crash has left beyond that is not simply written
     * over, since its transactions may get other times when they come again.
     */
    void undo(long time) {
        for (Placement.Shared shared : places.shared.values()) {
            Table table = shared.union().table();
            if (ShapedColumns.holdsVersions(table)) {
                List<Column> key = ShapedColumns.sourceKey(table);
                undo(table.name(), FROM, TO, time, (id, version) -> DocumentId.of(version.values(key)));
            } else if (table.findColumn(ShapedColumns.GAP_TO.id()).isPresent()) {
                undo(table.name(), GAP_FROM, GAP_TO, time, (id, gap) -> id);
            }
        }
    }

    private void undo(TableName name, String from, String to, long time, BiFunction<String, Document, String> openId) {
        sound(name).ifPresent(place -> {
            documents.each(
                    place,
                    Scroll.since(from, time),
                    place,
                    page -> page.forEach((id, document) -> {
                        if (timeIn(document, from) > time) {
                            bulk.add(place, id, null);
                        }
                    }));
            documents.each(place, Scroll.since(to, time), place, page -> {
                // The first gap may end beyond the clock, and never has been open.
                page.values()
                        .removeIf(document ->
                                timeIn(document, to) <= time || timeIn(document, from) == ChangeClock.BEGINNING);
                page.forEach((id, ended) -> bulk.add(
                        place,
                        openId.apply(id, ended),
                        ended.with(Map.of(to, Document.NULL)).bytes()));
                bulk.drain();
                page.forEach((id, ended) -> {
                    if (!id.equals(openId.apply(id, ended))) {
                        bulk.add(place, id, null);
                    }
                });
            });
        });
    }
}
