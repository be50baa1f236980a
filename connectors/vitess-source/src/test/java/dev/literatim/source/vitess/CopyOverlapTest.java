package dev.literatim.source.vitess;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import binlogdata.Binlogdata;
import com.google.protobuf.ByteString;
import dev.literatim.query.ServerCollator;
import dev.literatim.query.SourceCharacterSets;
import dev.literatim.schema.Collation;
import dev.literatim.schema.Column;
import dev.literatim.schema.ColumnType;
import dev.literatim.schema.DataType;
import dev.literatim.schema.Fill;
import dev.literatim.schema.Index;
import dev.literatim.schema.KeyOrder;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import io.vitess.proto.Query;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class CopyOverlapTest {
    private static final String SHARD = "-80";
    private static final String ORIGIN = "MySQL56/3e11fa47-71ca-11e1-9e33-c80aa9429562:";
    private static final SourceCharacterSets CHARSETS = new SourceCharacterSets(() -> fail("No column is text"));
    private static final Table TABLE = new Table(
            new TableName("k", "t"),
            List.of(new Column(
                    0, "id", ColumnType.of(DataType.INT, 0, 0), false, new Fill.Computed(), null, null, false, false)),
            List.of(new Index("PRIMARY", Index.Kind.PRIMARY, List.of(new Index.Part(0, 0, false)), false, false)),
            List.of(),
            Collation.BINARY,
            "innodb",
            null);

    private Vgtid position = Vgtid.before(List.of(SHARD, "80-"));
    private CopyOverlap overlap = overlapAt(position);

    private static CopyOverlap overlapAt(Vgtid position) {
        return new CopyOverlap(
                position,
                CHARSETS,
                (shard, table) ->
                        new KeyOrder(table.keyColumns(), new ServerCollator(() -> fail("No key is text"), () -> {})));
    }

    /** Keys up to 9 are from a snapshot that the log has passed, and those up to 100 from one that it has not. */
    @BeforeEach
    void copyTwoRanges() {
        position.copy("t");
        position.copied(SHARD, "t", ORIGIN + "1-3", key(9));
        position.move(SHARD, ORIGIN + "1-5");
        position.passSnapshots();
        position.copied(SHARD, "t", ORIGIN + "1-8", key(50));
        position.copied(SHARD, "t", ORIGIN + "1-8", key(100));
    }

    private static String key(int id) {
        String text = Integer.toString(id);
        return LastKeys.stored(Query.QueryResult.newBuilder()
                .addRows(Query.Row.newBuilder().addLengths(text.length()).setValues(ByteString.copyFromUtf8(text)))
                .build());
    }

    /** Each change is written as the key before, a {@code >} and the key after. */
    private List<String> lacking(String shard, String... changes) {
        return overlap
                .lacking(
                        shard,
                        TABLE,
                        Stream.of(changes)
                                .map(change -> change.split(">", -1))
                                .map(keys -> new LoggedChange(row(keys[0]), row(keys[1])))
                                .toList())
                .stream()
                .map(change -> text(change.before()) + ">" + text(change.after()))
                .toList();
    }

    private static List<byte[]> row(String key) {
        return key.isEmpty() ? null : List.of(key.getBytes(UTF_8));
    }

    private static String text(List<byte[]> row) {
        return row == null ? "" : new String(row.get(0), UTF_8);
    }

    private static Binlogdata.VGtid at(String transactions) {
        return Binlogdata.VGtid.newBuilder()
                .addShardGtids(Binlogdata.ShardGtid.newBuilder().setShard(SHARD).setGtid(ORIGIN + transactions))
                .build();
    }

    @Test
    void upToTheSnapshotOnlyEarlierRangesLackAChange() {
        assertThat(lacking(SHARD, "9>9", "10>10", ">8", "100>", "101>101", "1>20", "20>2"))
                .containsExactly("9>9", ">8", "1>", ">2");
    }

    @Test
    void afterTheSnapshotAllCopiedRowsLackIt() {
        position.move(SHARD, ORIGIN + "1-8");

        assertThat(lacking(SHARD, "1>20", "100>100", ">101", "20>200", "200>20"))
                .containsExactly("1>20", "100>100", "20>", ">20");
    }

    @Test
    void aRestartKnowsWhereTheLastRangeBeganAndThatItWasTheLast() {
        position.copied(SHARD, "t", ORIGIN + "1-8", null);
        position = Vgtid.of(position.toPosition());
        overlap = overlapAt(position);

        assertThat(lacking(SHARD, "9>", "10>", ">500")).containsExactly("9>");
        position.move(SHARD, ORIGIN + "1-8");
        assertThat(lacking(SHARD, "10>", ">500")).containsExactly("10>", ">500");
    }

    @Test
    void aShardThatHasSentNoRowLacksNothing() {
        assertThat(lacking("80-", ">1")).isEmpty();
        assertThat(lacking("after a reshard", ">1")).isEmpty();
    }

    @Test
    void aTransactionThatOvertakesTheSnapshotsLastIsFoundOut() {
        lacking(SHARD, "20>20");
        assertThat(overlap.misjudged(at("1-6"))).isEmpty();
        assertThat(overlap.misjudged(at("1-6:10")))
                .as("one that left the table alone")
                .isEmpty();

        lacking(SHARD, "20>20");
        assertThat(overlap.misjudged(at("1-6:9"))).containsExactly("t");
    }

    @Test
    void aHiddenKeyIsNotStoredAsARangesBound() {
        assertThat(position.toPosition().toString()).contains(key(9), key(100));
        assertThat(position.withoutKeysOf("t"::equals).toPosition().toString()).doesNotContain(key(9), key(100));
    }
}
