package dev.literatim.source.mysql;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import dev.literatim.capture.SourceSettings;
import dev.literatim.capture.Throttle;
import dev.literatim.change.Layout;
import dev.literatim.decode.TableDecoder;
import dev.literatim.encode.Format;
import dev.literatim.follow.SchemaLookup;
import dev.literatim.query.Selects;
import dev.literatim.query.SourceCharacterSets;
import dev.literatim.schema.RetriableException;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import dev.literatim.source.mysql.binlog.ExactSnapshots;
import dev.literatim.source.mysql.server.Definitions;
import dev.literatim.source.mysql.server.RowLimit;
import dev.literatim.source.mysql.server.SourceChecks;
import dev.literatim.source.mysql.server.SourceConnection;
import java.util.List;
import java.util.function.Consumer;

/** Reads all the included tables at one moment, on one connection. It is at no known position of the binlog. */
record WholeSnapshot(SourceSettings settings, SourceConnection source, SourceCharacterSets charsets) {
    private static final int BYTES_AT_ONCE = 1 << 20;

    void read(Consumer<Cursor> rows) {
        boolean foldsNames = SourceChecks.foldsNames(source);
        Definitions definitions = new Definitions(settings, charsets, foldsNames);
        List<Table> tables = Definitions.list(source, settings.policy().filter(), foldsNames).stream()
                .map(name -> definitions.readWithLabels(source, name) instanceof SchemaLookup.Found found
                        ? found.table()
                        : changed(name))
                .toList();
        tables.forEach(settings.policy().format()::requireFit);
        if (tables.stream().anyMatch(ExactSnapshots::needsLock)) {
            ExactSnapshots.lock(settings.server(), source, tables);
        } else {
            // The first row that is read fixes the moment. DDL is shut out before that, so no name can move to other
            // rows.
            source.execute("START TRANSACTION");
        }
        tables.stream().filter(table -> !definitions.unchanged(source, table)).forEach(table -> changed(table.name()));
        Throttle throttle = new Throttle((double) settings.startup().rowsPerSecond());
        tables.forEach(table -> read(table, throttle, rows));
    }

    private static Table changed(TableName name) {
        throw new RetriableException(name + " was altered just as its snapshot began. Run the query again.", null);
    }

    private void read(Table table, Throttle throttle, Consumer<Cursor> rows) {
        Format format = settings.policy().format();
        TableDecoder decoder = new TableDecoder(
                new Layout(0, table, List.of(), false, source.version()), format, charsets::transcoder);
        Bytes read = new Bytes();
        Bytes encoded = new Bytes();
        Runnable handOver = () -> {
            decoder.decodeCopied(new Cursor(read.array(), 0, read.size()), encoded.clear());
            read.clear();
            rows.accept(new Cursor(encoded.array(), 0, encoded.size()));
        };
        source.stream(Selects.all(table, Selects.neededCells(table, format, source.version())), read, start -> {
            RowLimit.requireRow(read.size() - start, table.name());
            throttle.row();
            if (read.size() >= BYTES_AT_ONCE) {
                handOver.run();
            }
        });
        handOver.run();
    }
}
