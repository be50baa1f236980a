package dev.literatim.mapping;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.bytes.Bytes;
import dev.literatim.change.Layout.LogColumn;
import dev.literatim.change.LogType;
import dev.literatim.change.LoggedRows;
import dev.literatim.ddl.Sample;
import dev.literatim.decode.Images;
import dev.literatim.decode.RowReader;
import dev.literatim.encode.CellEncoder;
import dev.literatim.encode.Row;
import dev.literatim.schema.Table;
import dev.literatim.text.Transcoder;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class MappedRowTest {
    private static final Table TABLE = Sample.MYSQL.table("hidden INT, n INT, size ENUM('s', 'm')");

    @Test
    void aTypedCellShowsNoMoreThanItsMaskDoes() {
        Mask hash = Mask.parse("d.t.size=hash", "d", "secret");
        Masking masking = new Masking(
                hash,
                TABLE.columns().get(2).type(),
                charset -> Transcoder.forUnicode(charset).orElseThrow());
        MappedRow mapped = new MappedRow(new int[] {1, 2}, new Masking[] {null, masking}, new BitSet());
        LogColumn integer = new LogColumn(LogType.LONG, 0, 0);
        LoggedRows insert = Images.event(
                LoggedRows.Kind.INSERT,
                3,
                List.of(Map.of(0, Images.littleEndian(5, 4), 1, Images.littleEndian(-6, 4), 2, new byte[] {2})));
        Bytes out = new Bytes();

        new RowReader(Images.logged(TABLE, integer, integer, new LogColumn(LogType.ENUM, 1, 0)))
                .readLogged(insert, (before, after) -> {
                    Row row = mapped.of(requireNonNull(after));
                    row.write(
                            1,
                            CellEncoder.VERBATIM,
                            out.putDecimal(row.cell(0).asLong()).put(' '));
                    row.cell(1).write(CellEncoder.VERBATIM, out.put(' '));
                });

        String hashed = new String(hash.replacer().encode("m".getBytes(UTF_8)), UTF_8);
        assertThat(out).hasToString("-6 " + hashed + " " + hashed);
    }
}
