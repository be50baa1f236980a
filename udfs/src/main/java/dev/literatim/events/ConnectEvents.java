package dev.literatim.events;

import dev.literatim.bytes.Bytes;
import dev.literatim.encode.Row;
import dev.literatim.schema.Column;
import dev.literatim.schema.Fill;
import dev.literatim.schema.Table;
import org.jspecify.annotations.Nullable;

/**
 * Debezium's events and keys, each with its schema for Kafka Connect. Those of rows are {@link Abridged}: only the
 * first after each call of {@link #from} has it.
 */
final class ConnectEvents implements Events {
    private static final byte[] PAYLOAD = Events.utf8(ConnectSchemas.PAYLOAD);

    private final Events payloads;
    private final Table table;
    private final Head valueHead;
    private final Head keyHead;

    ConnectEvents(Events payloads, Table table, ConnectTypes types) {
        this.payloads = payloads;
        this.table = table;
        String fields = types.fields(table.columns(), table.keyColumns());
        valueHead = new Head(ConnectSchemas.envelope(table.name(), fields, fields));
        keyHead = new Head(keySchema(table, types));
    }

    /** What comes before a payload. */
    private static final class Head {
        private final byte[] schema;
        private boolean due = true;

        Head(String schema) {
            this.schema = Events.utf8(ConnectSchemas.START + schema);
        }

        Bytes write(Bytes out) {
            if (due) {
                out.put(schema);
                due = false;
            }
            return out.put(PAYLOAD);
        }
    }

    static String keySchema(Table table, ConnectTypes types) {
        return ConnectSchemas.key(table.name(), types.fields(table.keyColumns(), table.keyColumns()));
    }

    /** A sink meets a new name as a new column, and leaves that NULL in the rows that it has. */
    static @Nullable String obstacle(Table before, Table after) {
        for (Column column : after.columns()) {
            boolean asInTheSink = before.findColumn(column.id())
                    .map(former -> former.name().equals(column.name()))
                    .orElseGet(() -> column.fill() instanceof Fill.Null
                            && before.findColumn(column.name()).isEmpty());
            if (!asInTheSink) {
                return "a sink needs the values of " + column.name() + " in the rows that it has";
            }
        }
        return null;
    }

    @Override
    public void from(String gtid, long epochMillis, boolean cascaded) {
        payloads.from(gtid, epochMillis, cascaded);
        valueHead.due = true;
        keyHead.due = true;
    }

    @Override
    public void copied(Row row, Bytes out) {
        payloads.copied(whole(row), valueHead.write(out));
        out.put('}');
    }

    @Override
    public void inserted(Row row, Bytes out) {
        payloads.inserted(whole(row), valueHead.write(out));
        out.put('}');
    }

    @Override
    public void updated(Row before, Row after, Bytes out) {
        payloads.updated(whole(before), whole(after), valueHead.write(out));
        out.put('}');
    }

    @Override
    public void deleted(Row row, Bytes out) {
        payloads.deleted(whole(row), valueHead.write(out));
        out.put('}');
    }

    /** JsonConverter would read a column that is left out as NULL. */
    private Row whole(Row row) {
        for (int column = 0; column < table.columns().size(); column++) {
            if (row.content(column) == Row.Content.ABSENT) {
                throw new IllegalStateException("A stream was given part of a row of " + table.name());
            }
        }
        return row;
    }

    @Override
    public void key(Row row, Bytes out) {
        payloads.key(row, keyHead.write(out));
        out.put('}');
    }

    @Override
    public void truncated(Bytes out) {
        payloads.truncated(valueHead.write(out));
        out.put('}');
    }

    @Override
    public void defined(SchemaChange change, Bytes out) {
        payloads.defined(change, new Head(ConnectSchemas.SCHEMA_CHANGE).write(out));
        out.put('}');
    }
}
