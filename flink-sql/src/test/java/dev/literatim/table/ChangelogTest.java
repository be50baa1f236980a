package dev.literatim.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import dev.literatim.encode.RowEncoder;
import dev.literatim.text.Transcoders;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.flink.api.common.serialization.SerializerConfigImpl;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.typeutils.runtime.kryo.KryoSerializer;
import org.apache.flink.runtime.checkpoint.OperatorSubtaskState;
import org.apache.flink.streaming.api.operators.StreamFlatMap;
import org.apache.flink.streaming.util.KeyedOneInputStreamOperatorTestHarness;
import org.apache.flink.streaming.util.OneInputStreamOperatorTestHarness;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A scan's changes, from the encoder through packets to the operator and its state. */
class ChangelogTest {
    private final Map<String, Integer> held = new HashMap<>();
    private final Bytes encoded = new Bytes();
    private Packer packer;
    private OneInputStreamOperatorTestHarness<byte[], RowData> operator;

    private void start(Scan scan, OperatorSubtaskState state) throws Exception {
        packer = new Packer(List.of(scan), new ChangeTimes(List.of(scan), List.of()), (packet, number) -> take(packet));
        operator = new KeyedOneInputStreamOperatorTestHarness<>(
                new StreamFlatMap<>(new ScanFunction(scan, null)),
                packet -> Packet.read(packet).bucket(),
                Types.INT);
        operator.setup(new KryoSerializer<>(RowData.class, new SerializerConfigImpl()) {
            @Override
            public RowData copy(RowData row) {
                return row;
            }
        });
        operator.initializeState(state);
        operator.open();
    }

    @AfterEach
    void stop() throws Exception {
        operator.close();
    }

    private void take(byte[] packet) {
        try {
            operator.processElement(packet, 0);
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
        for (RowData row : operator.extractOutputValues()) {
            int sign = row.getRowKind() == RowKind.INSERT || row.getRowKind() == RowKind.UPDATE_AFTER ? 1 : -1;
            assertThat(held.merge(row.toString().substring(2), sign, Integer::sum))
                    .as("how often %s is held", row)
                    .isNotNegative();
        }
        operator.getOutput().clear();
    }

    private void send() {
        packer.add(new Cursor(encoded.toArray()));
        encoded.clear();
    }

    private List<String> values() {
        return held.entrySet().stream()
                .flatMap(row ->
                        Collections.nCopies(row.getValue(), row.getKey().replaceFirst("\\((\\w+).*", "$1")).stream())
                .sorted()
                .toList();
    }

    @ParameterizedTest
    @CsvSource({"k, false", "k, true", "w, false", "w, true"})
    void whatIsHeldFollowsARandomHistoryThroughRestoresAndTruncations(String first, boolean timed) throws Exception {
        Random random = new Random(Long.getLong("literatim.seed", 1));
        Scan scan =
                Samples.scan(List.of(Samples.field("v", "INT")), List.of(), timed ? List.of(Metadata.TIME) : List.of());
        RowEncoder encoder = new ScanFormat(List.of(scan))
                .rowEncoder(Samples.table("1 " + first + " INT, 2 v INT"), new Transcoders());
        List<List<Integer>> rows = new ArrayList<>();
        start(scan, null);
        for (int step = 1; step <= 30_000; step++) {
            encoder.from("at", step, false);
            List<Integer> row = Arrays.asList(random.nextInt(3), random.nextInt(4) == 0 ? null : random.nextInt(2));
            List<Integer> old = rows.size() > random.nextInt(first.equals("k") ? 3 : 40)
                    ? rows.remove(random.nextInt(rows.size()))
                    : null;
            if (random.nextInt(3) > 0
                    && (first.equals("w")
                            || rows.stream().noneMatch(other -> other.get(0).equals(row.get(0))))) {
                rows.add(row);
                if (old == null) {
                    encoder.inserted(new Samples.Cells(row, null), encoded);
                } else {
                    encoder.updated(new Samples.Cells(old, null), new Samples.Cells(row, old), encoded);
                }
            } else if (old != null) {
                encoder.deleted(new Samples.Cells(old, null), encoded);
            }
            send();
            if (step % 14_000 == 0) {
                rows.clear();
                packer.addToEveryBucket(0, ScanChange.emptied(scan, Samples.NAME, step));
            }
            if (step % 50 == 0) {
                packer.flush();
                held.values().removeIf(count -> count == 0);
                assertThat(values())
                        .isEqualTo(rows.stream()
                                .map(one -> String.valueOf(one.get(1)))
                                .sorted()
                                .toList());
            }
            if (step % 13_000 == 0) {
                OperatorSubtaskState state = operator.snapshot(step, step);
                operator.close();
                start(scan, state);
            }
        }
    }

    @Test
    void theStateOfARowDoesNotGrowWithItsUpdates() throws Exception {
        Scan scan = Samples.scan(List.of(Samples.field("v", "INT")), List.of(), List.of());
        RowEncoder encoder =
                new ScanFormat(List.of(scan)).rowEncoder(Samples.table("1 k INT, 2 v INT"), new Transcoders());
        start(scan, null);
        encoder.inserted(new Samples.Cells(List.of(1, 0), null), encoded);
        for (int v = 0; v < 20_000; v++) {
            encoder.updated(
                    new Samples.Cells(List.of(1, v), null),
                    new Samples.Cells(List.of(1, v + 1), List.of(1, v)),
                    encoded);
            send();
            packer.flush();
        }
        assertThat(operator.snapshot(1, 1).getStateSize()).isLessThan(30_000);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aRetractionOfARowThatWasNeverGivenStopsTheJob(boolean timed) throws Exception {
        Scan scan =
                Samples.scan(List.of(Samples.field("v", "INT")), List.of(), timed ? List.of(Metadata.TIME) : List.of());
        RowEncoder encoder =
                new ScanFormat(List.of(scan)).rowEncoder(Samples.table("1 k INT, 2 v INT"), new Transcoders());
        start(scan, null);
        encoder.from("at", 1, false);
        encoder.deleted(new Samples.Cells(List.of(1, 0), null), encoded);
        send();
        packer.addToEveryBucket(0, ScanChange.emptied(scan, Samples.NAME, 1));
        assertThatThrownBy(packer::flush).hasMessageContaining("a row of d.t that the query was never given");
    }
}
