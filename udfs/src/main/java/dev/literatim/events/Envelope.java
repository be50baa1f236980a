package dev.literatim.events;

import dev.literatim.encode.CellEncoder;
import dev.literatim.encode.JsonCells;
import dev.literatim.schema.ColumnType;
import dev.literatim.schema.Table;
import dev.literatim.text.Transcoder;
import java.util.function.Function;

/** One tool's way to write events. */
public enum Envelope {
    LITERATIM("last"),
    DEBEZIUM("last"),
    MAXWELL("commit"),
    CANAL("isLast"),
    /** Debezium's, with the schemas that Kafka Connect needs. */
    CONNECT("last");

    private final String lastMark;

    Envelope(String last) {
        lastMark = ",\"" + last + "\":true}";
    }

    /** What takes the place of the closing brace in the last event of a transaction. */
    String lastMark() {
        return lastMark;
    }

    CellEncoder cell(EventFormat format, ColumnType type, Function<String, Transcoder> transcoders) {
        JsonCells usual = format.cells();
        CellEncoder own =
                switch (this) {
                    case LITERATIM -> null;
                    case DEBEZIUM -> DebeziumCells.of(type, usual.largeNumbers());
                    case MAXWELL -> MaxwellEvents.cell(type);
                    case CANAL -> CanalEvents.cell(type, transcoders);
                    case CONNECT -> format.connectTypes().cell(type, transcoders);
                };
        return own == null ? usual.of(type, transcoders) : own;
    }

    Events events(EventFormat format, Table table, CellEncoder[] cells) {
        return switch (this) {
            case LITERATIM -> new DebeziumEvents(table, cells, null);
            case DEBEZIUM -> new DebeziumEvents(table, cells, format.pipeline());
            case MAXWELL -> new MaxwellEvents(table, cells);
            case CANAL -> new CanalEvents(table, cells);
            case CONNECT -> new ConnectEvents(DEBEZIUM.events(format, table, cells), table, format.connectTypes());
        };
    }
}
