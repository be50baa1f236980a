package dev.literatim.source.mysql;

import dev.literatim.bytes.Bytes;
import dev.literatim.capture.SourceSettings;
import dev.literatim.compare.Rows;
import dev.literatim.compare.SourceSession;
import dev.literatim.compare.SourceSnapshots;
import dev.literatim.follow.SchemaLookup;
import dev.literatim.position.Position;
import dev.literatim.query.Selects;
import dev.literatim.query.SourceCharacterSets;
import dev.literatim.schema.Column;
import dev.literatim.schema.ServerVersion;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import dev.literatim.source.mysql.server.Definitions;
import dev.literatim.source.mysql.server.RowLimit;
import dev.literatim.source.mysql.server.SourceChecks;
import dev.literatim.source.mysql.server.SourceConnection;
import dev.literatim.source.mysql.server.SourcePositions;
import dev.literatim.text.Transcoder;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A connection to a MySQL or MariaDB source, for the commands. */
final class ServerSession implements SourceSession {
    private final SourceSettings settings;
    private final SourceConnection source;
    private final SourceCharacterSets charsets;
    private final boolean unlogged;

    ServerSession(SourceSettings settings) {
        this.settings = settings;
        source = SourceConnection.open(settings.server());
        charsets = SourceConnection.characterSets(settings.server());
        unlogged = UnloggedSource.cause(settings, source).isPresent();
    }

    @Override
    public Position logged() {
        return unlogged ? Position.NONE : SourcePositions.logged(source);
    }

    @Override
    public long behind(Position position) {
        return position.equals(Position.NONE) ? 0 : SourcePositions.behind(source, position);
    }

    @Override
    public void requireHistory(Position position) {
        SourceChecks.requireHistory(source, position);
    }

    @Override
    public List<String> databases() {
        return List.copyOf(Definitions.databases(source, settings.policy().filter(), SourceChecks.foldsNames(source))
                .keySet());
    }

    @Override
    public List<TableName> tables() {
        return Definitions.list(source, settings.policy().filter(), SourceChecks.foldsNames(source));
    }

    @Override
    public Optional<Table> definition(TableName table) {
        return new Definitions(settings, charsets, SourceChecks.foldsNames(source)).readWithLabels(source, table)
                        instanceof SchemaLookup.Found found
                ? Optional.of(found.table())
                : Optional.empty();
    }

    @Override
    public long estimatedRows(TableName table) {
        return source.size(table).rows();
    }

    @Override
    public void scanAsCopied(Table table, Consumer<List<byte @Nullable []>> rows) {
        Bytes row = new Bytes();
        source.stream(
                Selects.all(
                        table, Selects.cellsFor(table, settings.policy().format(), source.version()), filter(table)),
                row,
                start -> {
                    RowLimit.requireRow(row.size(), table.name());
                    SourceConnection.passCells(row, rows);
                });
    }

    @Override
    public void scan(Table table, List<String> expressions, Rows rows) {
        source.scan(
                "SELECT " + String.join(", ", expressions) + " FROM " + from(table),
                cells -> rows.accept(cells.toArray(byte[][]::new)));
    }

    @Override
    public Optional<SourceSnapshots> snapshots() {
        return Optional.of(new ServerSnapshots(settings, source, charsets, unlogged));
    }

    @Override
    public String from(Table table) {
        return Selects.passing(table, filter(table));
    }

    private Optional<String> filter(Table table) {
        return Selects.filter(table, settings.policy().rowFilters(), charsets::transcoder);
    }

    @Override
    public String cell(Column column) {
        return Selects.cell(column);
    }

    @Override
    public String unconverted(String expression) {
        return expression;
    }

    @Override
    public Transcoder transcoder(String characterSet) {
        return charsets.transcoder(characterSet);
    }

    @Override
    public Optional<ServerVersion> version() {
        return Optional.of(source.version());
    }

    @Override
    public void close() {
        source.close();
    }
}
