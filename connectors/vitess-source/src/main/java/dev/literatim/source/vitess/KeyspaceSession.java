package dev.literatim.source.vitess;

import dev.literatim.capture.SourceSettings;
import dev.literatim.compare.Rows;
import dev.literatim.compare.SourceSession;
import dev.literatim.compare.SourceSnapshots;
import dev.literatim.position.Position;
import dev.literatim.query.Selects;
import dev.literatim.schema.Column;
import dev.literatim.schema.ServerVersion;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import dev.literatim.text.Transcoder;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A connection to a keyspace through vtgate, for the commands. */
final class KeyspaceSession implements SourceSession {
    private final Keyspace keyspace;
    private final VitessTables definitions;

    KeyspaceSession(SourceSettings settings) {
        keyspace = new Keyspace(settings);
        definitions = new VitessTables(keyspace, settings.literalLabels());
    }

    @Override
    public Position logged() {
        return keyspace.logged().toPosition();
    }

    /** Only a stream can tell, since after a reshard the position names shards that are gone. */
    @Override
    public void requireHistory(Position position) {}

    @Override
    public List<TableName> tables() {
        return keyspace.tables();
    }

    @Override
    public Optional<Table> definition(TableName table) {
        return definitions.read(table);
    }

    @Override
    public long estimatedRows(TableName table) {
        return 0;
    }

    @Override
    public void scanAsCopied(Table table, Consumer<List<byte @Nullable []>> rows) {
        keyspace.scan(table, table.columns().stream().map(Keyspace::cell).toList(), rows);
    }

    @Override
    public void scan(Table table, List<String> expressions, Rows rows) {
        keyspace.scan(table, expressions, cells -> rows.accept(cells.toArray(byte[][]::new)));
    }

    @Override
    public Optional<SourceSnapshots> snapshots() {
        return Optional.empty();
    }

    @Override
    public String from(Table table) {
        return Selects.passing(table, keyspace.filter(table));
    }

    @Override
    public String cell(Column column) {
        return Keyspace.cell(column);
    }

    @Override
    public String unconverted(String expression) {
        return "CAST(" + expression + " AS BINARY)";
    }

    @Override
    public Transcoder transcoder(String characterSet) {
        return keyspace.charsets().transcoder(characterSet);
    }

    @Override
    public Optional<ServerVersion> version() {
        return Optional.empty();
    }

    @Override
    public void close() {
        keyspace.close();
    }
}
