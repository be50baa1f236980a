package dev.literatim.table;

import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import dev.literatim.encode.RowEncoder;
import dev.literatim.text.Transcoders;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.Test;

class PackerTest {
    private static Scan scan(Scan.Watermarks watermarks) {
        Scan plain = Samples.scan(List.of(Samples.field("k", "INT")), List.of(), List.of(Metadata.TIME));
        return new Scan(
                plain.tables(), plain.fields(), plain.key(), plain.metadata(), plain.options(), watermarks, false);
    }

    @Test
    void rowsWithAWatermarkOfTheirOwnKeepTheirOrder() {
        Scan scan = scan(Scan.Watermarks.OF_COLUMN);
        List<Integer> keys = new Random(1).ints(500, 0, 2000).boxed().toList();
        RowEncoder encoder = new ScanFormat(List.of(scan)).rowEncoder(Samples.table("1 k INT"), new Transcoders());
        Bytes encoded = new Bytes();
        encoder.from("at", 1, false);
        keys.forEach(key -> encoder.inserted(new Samples.Cells(List.of(key), null), encoded));
        List<Integer> sent = new ArrayList<>();
        Packer packer = new Packer(List.of(scan), new ChangeTimes(List.of(scan), List.of()), (packet, number) -> {
            for (Cursor changes = Packet.read(packet).changes(); changes.hasMore(); ) {
                sent.add(new RowMaker(scan)
                        .of(RowKind.INSERT, ScanChange.read(changes))
                        .getInt(0));
            }
        });
        packer.add(new Cursor(encoded.toArray()));
        packer.flush();
        assertThat(sent).isEqualTo(keys);
    }

    @Test
    void aScansTimesNeverFallAndOnlyThoseThatGoByTheWatermarkFollowIt() {
        List<Scan> scans = List.of(scan(Scan.Watermarks.NONE), scan(Scan.Watermarks.SOURCE));
        ChangeTimes first = new ChangeTimes(scans, List.of());
        ScanChange change = ScanChange.emptied(scans.get(0), Samples.NAME, 0);
        assertThat(Stream.of(0, 2000, 1000)
                        .map(time -> first.of(0, change.at(time)).epochMillis()))
                .containsExactly(0L, 2000L, 2000L);
        first.watermark(4999);

        ChangeTimes restored = new ChangeTimes(scans, first.saved());
        assertThat(Stream.of(0, 1).map(scan -> restored.of(scan, change).epochMillis()))
                .containsExactly(2000L, 5000L);
        assertThat(List.of(restored.emptied(1, 6000), restored.of(1, change).epochMillis()))
                .containsExactly(6001L, 6002L);
        restored.of(0, change.at(Long.MAX_VALUE / 2));
        assertThat(restored.of(0, change).epochMillis()).isLessThanOrEqualTo(System.currentTimeMillis());
    }
}
