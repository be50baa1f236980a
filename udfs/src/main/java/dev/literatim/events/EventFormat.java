package dev.literatim.events;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import dev.literatim.catalog.SchemaOperation;
import dev.literatim.encode.CellEncoder;
import dev.literatim.encode.Format;
import dev.literatim.encode.JsonCells;
import dev.literatim.encode.RowEncoder;
import dev.literatim.schema.Collation;
import dev.literatim.schema.Column;
import dev.literatim.schema.DataType;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.ShapedColumns;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import dev.literatim.text.JsonText;
import dev.literatim.text.Transcoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Spells changes as events.
 *
 * @param jsonAsText a JSON column is a string, in which the document {@code null} is not mistaken for NULL
 * @param datesAsText Connect's dates are strings
 * @param schemaEvents a change to a table's definition makes an event too
 */
public record EventFormat(
        Envelope envelope,
        JsonCells cells,
        boolean jsonAsText,
        boolean datesAsText,
        Framing framing,
        boolean schemaEvents,
        String pipeline)
        implements Format {
    public EventFormat(
            Envelope envelope,
            JsonCells cells,
            boolean jsonAsText,
            Framing framing,
            boolean schemaEvents,
            String pipeline) {
        this(envelope, cells, jsonAsText, false, framing, schemaEvents, pipeline);
    }

    public enum Framing {
        LINES,
        /** A sized key and then a sized value. Either is empty where the message has none. */
        MESSAGES
    }

    /** An event about a whole table, without its framing. */
    public record Notice(TableName table, byte[] event) {}

    @Override
    public CellEncoder cellEncoder(TableName table, Column column, Function<String, Transcoder> transcoders) {
        return jsonAsText && column.type().family() == DataType.Family.JSON
                ? JsonText::putString
                : envelope.cell(this, column.type(), transcoders);
    }

    @Override
    public RowEncoder rowEncoder(Table table, Function<String, Transcoder> transcoders) {
        int[] key = table.positionsOf(table.keyColumns());
        Events events = envelope.events(this, table, cellEncoders(table, transcoders));
        boolean nestsJson = !jsonAsText && (envelope == Envelope.LITERATIM || envelope == Envelope.MAXWELL);
        return new Framed(
                nestsJson ? JsonNulls.over(events, table) : events,
                framing,
                key,
                framing == Framing.MESSAGES || envelope == Envelope.DEBEZIUM || envelope == Envelope.CONNECT);
    }

    @Override
    public void endTransaction(Cursor changes, Bytes out) {
        if (framing == Framing.LINES) {
            markLast(new Cursor(changes.array(), changes.position(), changes.remaining() - 1), out)
                    .put('\n');
            return;
        }
        Cursor last = changes;
        for (Cursor messages = changes.copy(); messages.hasMore(); ) {
            messages.sized();
            Cursor value = messages.sized();
            last = value.hasMore() ? value : last;
        }
        int end = last.position() + last.remaining();
        int mark = out.put(changes.array(), changes.position(), last.position() - Integer.BYTES - changes.position())
                .openSized();
        markLast(last, out).closeSized(mark);
        // A tombstone may follow it.
        out.put(changes.array(), end, changes.position() + changes.remaining() - end);
    }

    /** It goes by the events themselves, which may have waited for a copy since before the format was changed. */
    private Bytes markLast(Cursor events, Bytes out) {
        String outer = Abridged.isConnects(events) ? "}" : "";
        return out.put(events.array(), events.position(), events.remaining() - 1 - outer.length())
                .putUtf8(envelope.lastMark())
                .putUtf8(outer);
    }

    @Override
    public boolean holdsTables() {
        return false;
    }

    @Override
    public void requireFit(Table table) {
        if (framing == Framing.MESSAGES
                && table.rowKey().isEmpty()
                && ShapedColumns.shardOf(table).isPresent()) {
            throw new Refusal(
                    "The shard '%s' has no key, so its rows could not be taken back from the topic of %s without the other shards'.%nGive it a primary key on the source, or write --merge so that it does not name it."
                            .formatted(ShapedColumns.shardOf(table).orElseThrow(), table.name()));
        }
        if (framing == Framing.MESSAGES && !table.name().toString().matches("[\\w.-]+")) {
            throw new Refusal(
                    "'" + table.name()
                            + "' cannot be the name of a topic, which has only ASCII letters, digits, dots, hyphens and underscores.\nGive the table another with --rename, or leave it out with --exclude.");
        }
    }

    /** No event moves rows to another table. */
    @Override
    public boolean followsRenames() {
        return false;
    }

    /** Messages of two envelopes have different keys, and could not replace each other. */
    @Override
    public String choicesFor(Table table) {
        boolean textDates =
                datesAsText && table.columns().stream().map(Column::type).anyMatch(ConnectTypes::isDate);
        return framing == Framing.MESSAGES
                ? envelope + " " + cells.largeNumbers() + (textDates ? " dates as text" : "")
                : "";
    }

    @Override
    public @Nullable String obstacle(Table before, Table after) {
        // Earlier messages stay under the keys that they were given.
        if (framing == Framing.MESSAGES && !keySpelling(before).equals(keySpelling(after))) {
            return "the keys of its messages have changed";
        }
        return envelope == Envelope.CONNECT ? ConnectEvents.obstacle(before, after) : null;
    }

    public KeySpelling keySpelling(Table table) {
        return KeySpelling.of(this, table);
    }

    ConnectTypes connectTypes() {
        return new ConnectTypes(cells, datesAsText);
    }

    EventFormat in(Envelope other) {
        return new EventFormat(other, cells, jsonAsText, datesAsText, framing, schemaEvents, pipeline);
    }

    public Notice truncation(TableName table, long epochMillis) {
        return notice(bare(table), epochMillis, Events::truncated);
    }

    /**
     * The schema events for an operation, if they are wanted. A new copy counts as an alteration, and a new name as a
     * drop and a creation.
     */
    public List<Notice> definitions(
            SchemaOperation operation,
            String shard,
            Function<TableName, Optional<Table>> afterwards,
            long epochMillis) {
        List<Notice> notices = new ArrayList<>();
        BiConsumer<Events.SchemaChange, Table> add = (change, table) ->
                notices.add(notice(table, epochMillis, (events, out) -> events.defined(change, out)));
        // A merged table outlives a shard.
        if (!schemaEvents
                || (!shard.isEmpty()
                        && (operation instanceof SchemaOperation.Drop
                                || operation instanceof SchemaOperation.Rename))) {
            return notices;
        } else if (operation instanceof SchemaOperation.Create create) {
            add.accept(Events.SchemaChange.CREATE, create.table());
        } else if (operation instanceof SchemaOperation.Alter alter) {
            add.accept(Events.SchemaChange.ALTER, alter.after());
        } else if (operation instanceof SchemaOperation.Drop drop) {
            add.accept(Events.SchemaChange.DROP, bare(drop.name()));
        } else if (operation instanceof SchemaOperation.BeginCopy begin) {
            begin.tables()
                    .forEach(table -> add.accept(
                            table.shadow() ? Events.SchemaChange.ALTER : Events.SchemaChange.CREATE, table.table()));
        } else if (operation instanceof SchemaOperation.Rename rename) {
            rename.moves().forEach(move -> add.accept(Events.SchemaChange.DROP, bare(move.from())));
            rename.moves()
                    .forEach(move -> afterwards
                            .apply(move.to())
                            .ifPresent(table -> add.accept(Events.SchemaChange.CREATE, table)));
        }
        return notices;
    }

    /** Tells a consumer to forget one shard's rows of a merged table. Only our own envelope can. */
    public Notice truncation(TableName table, String shard, long epochMillis) {
        Map<String, String> event =
                Members.of(new String(truncation(table, epochMillis).event(), UTF_8));
        event.put("before", Members.print(Map.of(ShapedColumns.SHARD_NAME, Events.quoted(shard))));
        return new Notice(table, Events.utf8(Members.print(event)));
    }

    private static Table bare(TableName name) {
        return new Table(name, List.of(), List.of(), List.of(), Collation.BINARY, "", null);
    }

    private Notice notice(Table table, long epochMillis, BiConsumer<Events, Bytes> writing) {
        Events events = envelope.events(
                this,
                table,
                table.columns().stream().map(column -> CellEncoder.VERBATIM).toArray(CellEncoder[]::new));
        events.from("", epochMillis, false);
        Bytes out = new Bytes();
        writing.accept(events, out);
        return new Notice(table.name(), out.toArray());
    }
}
