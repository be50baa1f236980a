package dev.literatim.source.mysql;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import dev.literatim.capture.SourceSettings;
import dev.literatim.change.Layout;
import dev.literatim.compare.Rows;
import dev.literatim.compare.SourceSnapshots;
import dev.literatim.decode.TableDecoder;
import dev.literatim.encode.Format;
import dev.literatim.position.Position;
import dev.literatim.query.Selects;
import dev.literatim.query.SourceCharacterSets;
import dev.literatim.query.SourceSql;
import dev.literatim.schema.Column;
import dev.literatim.schema.RetriableException;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import dev.literatim.source.mysql.binlog.ExactSnapshots;
import dev.literatim.source.mysql.binlog.LogScan;
import dev.literatim.source.mysql.server.SourceConnection;
import dev.literatim.source.mysql.server.SourceError;
import dev.literatim.source.mysql.server.SourcePositions;
import java.math.BigInteger;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Consistent snapshots of a MySQL or MariaDB source, for verify. */
record ServerSnapshots(SourceSettings settings, SourceConnection source, SourceCharacterSets charsets, boolean unlogged)
        implements SourceSnapshots {
    private static final int KEYS_AT_ONCE = 200;
    private static final int BYTES_AT_ONCE = 1 << 20;

    @Override
    public Optional<Position> open(List<Table> tables) {
        try {
            return Optional.of(snapshot(tables));
        } catch (SourceError e) {
            if (!e.noSuchTable()) {
                throw e;
            }
            return Optional.of(snapshot(List.of()));
        } catch (RetriableException e) {
            if (e.getCause() instanceof SourceError error && error.lostToALock()) {
                return Optional.empty();
            }
            throw e;
        }
    }

    private Position snapshot(List<Table> tables) {
        return unlogged
                ? UnloggedSource.openSnapshot(settings, source, tables)
                : ExactSnapshots.open(settings, source, tables);
    }

    @Override
    public boolean pin(Position position, Set<TableName> tables) {
        tables.forEach(source::openTable);
        return unlogged
                || LogScan.firstDdlOrTruncate(settings, position, SourcePositions.logged(source), tables)
                        .isEmpty();
    }

    @Override
    public Optional<String> firstChange(Position position, Set<TableName> tables) {
        return position.equals(Position.NONE)
                ? Optional.empty()
                : LogScan.firstChange(settings, source, position, tables);
    }

    @Override
    public void release() {
        ExactSnapshots.release(source);
    }

    @Override
    public boolean locks(Table table) {
        return ExactSnapshots.needsLock(table);
    }

    @Override
    public List<BigInteger> bounds(Table table, Column column) {
        return source
                .rows("SELECT MIN(%1$s), MAX(%1$s) FROM %2$s"
                        .formatted(SourceSql.name(column.name()), SourceSql.name(table.name())))
                .get(0)
                .stream()
                .filter(bound -> !bound.isEmpty())
                .map(BigInteger::new)
                .toList();
    }

    /** The source's own list of columns is the authority. */
    @Override
    public Optional<String> obstacle(Table table) {
        List<String> actual = source
                .rows(
                        "SELECT column_name, data_type FROM information_schema.columns WHERE table_schema = %s AND table_name = %s ORDER BY ordinal_position"
                                .formatted(
                                        SourceSql.text(table.name().database()),
                                        SourceSql.text(table.name().table())))
                .stream()
                .map(row -> row.get(0) + " " + row.get(1).replace("geomcollection", "geometrycollection"))
                .toList();
        List<String> known = table.columns().stream()
                .map(column -> column.name() + " " + column.type().base().sqlName())
                .toList();
        if (!actual.equals(known)) {
            return Optional.of(
                    actual.isEmpty()
                            ? "the source no longer has this table, though its binlog does not say so"
                            : "the source has the columns " + actual + ", and its binlog accounts for " + known);
        }
        return Optional.empty();
    }

    @Override
    public void scan(String select, Rows rows) {
        source.scan(select, cells -> rows.accept(cells.toArray(byte[][]::new)));
    }

    @Override
    public void encode(Table table, List<List<byte @Nullable []>> locators, Consumer<Bytes> rows) {
        Format format = settings.policy().format();
        Function<Column, String> cells = Selects.cellsFor(table, format, source.version());
        TableDecoder decoder = new TableDecoder(
                new Layout(0, table, List.of(), false, source.version()), format, charsets::transcoder);
        Bytes read = new Bytes();
        Runnable handOver = () -> {
            Bytes encoded = new Bytes();
            decoder.decodeCopied(new Cursor(read.array(), 0, read.size()), encoded);
            read.clear();
            rows.accept(encoded);
        };
        List<List<String>> keys =
                locators.stream().map(locator -> Selects.key(locator.stream())).toList();
        for (int i = 0; i < keys.size(); i += KEYS_AT_ONCE) {
            source.stream(
                    Selects.withKeys(table, cells, keys.subList(i, Math.min(keys.size(), i + KEYS_AT_ONCE))),
                    read,
                    start -> {
                        if (read.size() >= BYTES_AT_ONCE) {
                            handOver.run();
                        }
                    });
        }
        handOver.run();
    }
}
