package dev.literatim.decode;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import dev.literatim.change.Batch;
import dev.literatim.change.BatchHeader;
import dev.literatim.change.BatchSerializer;
import dev.literatim.change.Layout;
import dev.literatim.change.LogType;
import dev.literatim.change.LoggedRows;
import dev.literatim.change.Route;
import dev.literatim.change.Segment;
import dev.literatim.ddl.Sample;
import dev.literatim.encode.Format;
import dev.literatim.encode.JsonCells;
import dev.literatim.engine.UnaskedCollator;
import dev.literatim.events.Envelope;
import dev.literatim.events.EventFormat;
import dev.literatim.filter.RowFilters;
import dev.literatim.filter.Sieve;
import dev.literatim.schema.Refusal;
import java.util.List;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.operators.co.CoBroadcastWithKeyedOperator;
import org.apache.flink.streaming.util.KeyedBroadcastOperatorTestHarness;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class DecodeFunctionTest {
    private static final Format FORMAT = new EventFormat(
            Envelope.LITERATIM,
            new JsonCells(JsonCells.LargeNumbers.NUMBER),
            false,
            EventFormat.Framing.LINES,
            false,
            "");

    @AutoClose
    private KeyedBroadcastOperatorTestHarness<Long, Batch, Batch, Batch> operator;

    @BeforeEach
    void open() throws Exception {
        operator = new KeyedBroadcastOperatorTestHarness<>(
                new CoBroadcastWithKeyedOperator<>(
                        new DecodeFunction(
                                () -> FORMAT,
                                () -> new Sieve(RowFilters.NONE, new UnaskedCollator()),
                                true,
                                refusal -> {}),
                        List.of(DecodeFunction.SCHEMAS)),
                Batch::key,
                Types.LONG,
                1,
                1,
                0);
        operator.setup(BatchSerializer.INSTANCE);
        operator.open();
    }

    private void announce(long version, String columns) throws Exception {
        Layout layout = new Layout(
                version,
                Sample.MYSQL.table(columns),
                List.of(new Layout.LogColumn(LogType.TINY, 0, 0), new Layout.LogColumn(LogType.ENUM, 1, 0)),
                false,
                Sample.MYSQL.server());
        operator.processBroadcastElement(Batch.of(new BatchHeader.SchemaVersion(layout, List.of()), new byte[0]), 0);
    }

    private void insert(long version, int number, int ordinal) throws Exception {
        Bytes events = new Bytes();
        new LoggedRows(0, LoggedRows.Kind.INSERT, "0-1-42", 0, new Cursor(new byte[] {
                    2, 0b11, 0, (byte) number, (byte) ordinal
                }))
                .write(events);
        operator.processElement(
                Batch.of(
                        new BatchHeader.LogBatch(
                                0, 1, 0, 1, List.of(new Route(version, 1, 0)), null, null, false, null, null, false),
                        events.toArray()),
                0);
    }

    private List<String> rows() {
        return operator.extractOutputValues().stream()
                .map(batch -> new String(Segment.read(batch.cursor()).changes().rest(), UTF_8)
                        .replaceFirst("(?s).*\"after\":(\\{.*?}).*", "$1"))
                .toList();
    }

    @Test
    void rowsThatOutrunTheirSchemaWaitWithAllThatFollows() throws Exception {
        announce(1, "n TINYINT, e ENUM('a','b')");
        insert(2, 255, 1);
        insert(1, 255, 1);
        assertThat(rows()).isEmpty();
        announce(2, "m TINYINT UNSIGNED, e ENUM('b','a')");
        assertThat(rows()).containsExactly("{\"m\":255,\"e\":\"b\"}", "{\"n\":-1,\"e\":\"a\"}");
    }

    @Test
    void aBarrierDropsEveryVersion() throws Exception {
        announce(1, "n TINYINT, e ENUM('a')");
        assertThat(operator.getBroadcastState(DecodeFunction.SCHEMAS).entries()).hasSize(1);
        operator.snapshot(1, 0);
        assertThat(operator.getBroadcastState(DecodeFunction.SCHEMAS).entries()).isEmpty();
    }

    @Test
    void refusesABarrierThatOvertookASchema() throws Exception {
        insert(1, 0, 1);
        assertThatThrownBy(() -> operator.snapshot(1, 0))
                .rootCause()
                .isInstanceOf(Refusal.class)
                .hasMessageContaining("unaligned");
    }

    @Test
    void anOrdinalBeyondTheMembersNamesTableColumnValueKeyAndPosition() throws Exception {
        announce(1, "id TINYINT PRIMARY KEY, size ENUM('s','l')");
        assertThatThrownBy(() -> insert(1, 7, 3))
                .isInstanceOf(Refusal.class)
                .hasMessageContainingAll(
                        "d.t.size holds ENUM ordinal 3, but the column has 2 members (id = 7, at 0-1-42)",
                        "literatim recopy d.t");
    }
}
