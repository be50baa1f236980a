package dev.literatim.events;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import dev.literatim.change.Layout;
import dev.literatim.change.Layout.LogColumn;
import dev.literatim.change.LogType;
import dev.literatim.change.LoggedRows;
import dev.literatim.change.Route;
import dev.literatim.change.Segment;
import dev.literatim.ddl.Sample;
import dev.literatim.decode.Images;
import dev.literatim.decode.TableDecoder;
import dev.literatim.encode.Format;
import dev.literatim.encode.JsonCells;
import dev.literatim.schema.Table;
import dev.literatim.text.Transcoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** From a binlog's rows to each envelope's events. The expected JSON has ' for its quotes. */
class EventFormatTest {
    private static final Table TABLE = Sample.MYSQL.table("id INT PRIMARY KEY, name VARCHAR(9), born DATE");

    private static final Map<Integer, byte[]> ANN = row(1, "Ann");
    private static final Map<Integer, byte[]> KEY_ONLY = Map.of(0, Images.littleEndian(1, 4));

    private static final String SOURCE =
            ",'source':{'db':'d','table':'t','connector':'mysql','name':'p','snapshot':'false','gtid':'0-1-7','ts_ms':5000},'ts_ms':NOW}";
    private static final String MAXWELL = "{'database':'d','table':'t','ts':5,'gtid':'0-1-7',";
    private static final String CANAL = "{'id':0,'sql':'','database':'d','table':'t','pkNames':['id'],"
            + "'mysqlType':{'id':'int','name':'varchar(9)','born':'date'},'sqlType':{'id':4,'name':12,'born':91},"
            + "'gtid':'0-1-7','es':5000,'ts':NOW,'isDdl':false,";

    private static Map<Integer, byte[]> row(int id, @Nullable String name) {
        return Map.of(
                0, Images.littleEndian(id, 4),
                1, name == null ? new byte[0] : Images.varchar(name),
                2, Images.littleEndian((1970 << 9) | (1 << 5) | 3, 3));
    }

    private static Cursor encode(
            Envelope envelope, EventFormat.Framing framing, LoggedRows.Kind kind, List<Map<Integer, byte[]>> images) {
        Format format =
                new EventFormat(envelope, new JsonCells(JsonCells.LargeNumbers.NUMBER), false, framing, false, "p");

        Layout layout = Images.logged(
                TABLE,
                new LogColumn(LogType.LONG, 0, 0),
                new LogColumn(LogType.VARCHAR, 36, 0),
                new LogColumn(LogType.DATE, 0, 0));
        Bytes out = new Bytes();
        new TableDecoder(
                        layout,
                        format,
                        charset -> Transcoder.forUnicode(charset).orElseThrow())
                .decodeLogged(Images.event(kind, 3, images), new Route(1, 1, 0), out);
        return Segment.read(new Cursor(out.toArray())).changes();
    }

    private static String readable(Cursor json) {
        return new String(json.rest(), UTF_8).replace('"', '\'').replaceAll(":\\d{13}", ":NOW");
    }

    private static List<String> lines(Envelope envelope, LoggedRows.Kind kind, List<Map<Integer, byte[]>> images) {
        return readable(encode(envelope, EventFormat.Framing.LINES, kind, images))
                .lines()
                .toList();
    }

    private static List<String> insert(Envelope envelope, Map<Integer, byte[]> row) {
        return lines(envelope, LoggedRows.Kind.INSERT, List.of(row));
    }

    private static List<String> update(Envelope envelope, Map<Integer, byte[]> before, Map<Integer, byte[]> after) {
        return lines(envelope, LoggedRows.Kind.UPDATE, List.of(before, after));
    }

    private static List<String> delete(Envelope envelope, Map<Integer, byte[]> row) {
        return lines(envelope, LoggedRows.Kind.DELETE, List.of(row));
    }

    @Test
    void anInsertHasTheWholeRow() {
        assertThat(insert(Envelope.DEBEZIUM, ANN))
                .containsExactly("{'op':'c','before':null,'after':{'id':1,'name':'Ann','born':2}" + SOURCE);
        assertThat(insert(Envelope.MAXWELL, ANN))
                .containsExactly(MAXWELL + "'type':'insert','data':{'id':1,'name':'Ann','born':'1970-01-03'}}");
        assertThat(insert(Envelope.CANAL, ANN))
                .containsExactly(
                        CANAL + "'type':'INSERT','old':null,'data':[{'id':'1','name':'Ann','born':'1970-01-03'}]}");
    }

    @Test
    void onlyDebeziumRepeatsTheColumnsThatAnUpdateDidNotChange() {
        Map<Integer, byte[]> nameless = row(1, null);
        assertThat(update(Envelope.DEBEZIUM, ANN, nameless))
                .containsExactly(
                        "{'op':'u','before':{'id':1,'name':'Ann','born':2},'after':{'id':1,'name':null,'born':2}"
                                + SOURCE);
        assertThat(update(Envelope.MAXWELL, ANN, nameless))
                .containsExactly(MAXWELL
                        + "'type':'update','data':{'id':1,'name':null,'born':'1970-01-03'},'old':{'name':'Ann'}}");
        assertThat(update(Envelope.CANAL, ANN, nameless))
                .containsExactly(
                        CANAL
                                + "'type':'UPDATE','old':[{'name':'Ann'}],'data':[{'id':'1','name':null,'born':'1970-01-03'}]}");
    }

    @Test
    void aDeleteHasTheRowThatWasRemoved() {
        assertThat(delete(Envelope.DEBEZIUM, ANN))
                .containsExactly("{'op':'d','before':{'id':1,'name':'Ann','born':2},'after':null" + SOURCE);
        assertThat(delete(Envelope.MAXWELL, ANN))
                .containsExactly(MAXWELL + "'type':'delete','data':{'id':1,'name':'Ann','born':'1970-01-03'}}");
        assertThat(delete(Envelope.CANAL, ANN))
                .containsExactly(
                        CANAL + "'type':'DELETE','old':null,'data':[{'id':'1','name':'Ann','born':'1970-01-03'}]}");
    }

    @Test
    void inAFileOnlyDebeziumSplitsAChangeOfKey() {
        Map<Integer, byte[]> moved = row(2, "Ann");
        assertThat(update(Envelope.DEBEZIUM, ANN, moved))
                .containsExactly(
                        delete(Envelope.DEBEZIUM, ANN).get(0),
                        insert(Envelope.DEBEZIUM, moved).get(0));
        assertThat(update(Envelope.MAXWELL, ANN, moved))
                .containsExactly(
                        MAXWELL + "'type':'update','data':{'id':2,'name':'Ann','born':'1970-01-03'},'old':{'id':1}}");
        assertThat(update(Envelope.CANAL, ANN, moved))
                .containsExactly(CANAL
                        + "'type':'UPDATE','old':[{'id':'1'}],'data':[{'id':'2','name':'Ann','born':'1970-01-03'}]}");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            DEBEZIUM|{'id':1}
            MAXWELL|{'database':'d','table':'t','pk.id':1}
            CANAL|{'id':'1'}
            """)
    void inATopicAChangeOfKeyIsADeleteATombstoneAndAnInsert(Envelope envelope, String key) {
        Map<Integer, byte[]> moved = row(2, "Ann");
        Cursor in = encode(envelope, EventFormat.Framing.MESSAGES, LoggedRows.Kind.UPDATE, List.of(ANN, moved));
        List<String> keysAndValues = new ArrayList<>();
        while (in.hasMore()) {
            keysAndValues.add(readable(in.sized()));
        }

        assertThat(keysAndValues)
                .containsExactly(
                        key,
                        delete(envelope, ANN).get(0),
                        key,
                        "",
                        key.replace('1', '2'),
                        insert(envelope, moved).get(0));
    }

    @Test
    void anUpdateWithAMinimalImageLeavesOutWhatTheLogDoesNotSay() {
        Map<Integer, byte[]> renamed = Map.of(1, Images.varchar("Bo"));
        assertThat(update(Envelope.DEBEZIUM, KEY_ONLY, renamed))
                .containsExactly("{'op':'u','before':{'id':1},'after':{'id':1,'name':'Bo'}" + SOURCE);
        assertThat(update(Envelope.MAXWELL, KEY_ONLY, renamed))
                .containsExactly(MAXWELL + "'type':'update','data':{'id':1,'name':'Bo'},'old':{}}");
        assertThat(update(Envelope.CANAL, KEY_ONLY, renamed))
                .containsExactly(CANAL + "'type':'UPDATE','old':[{}],'data':[{'id':'1','name':'Bo'}]}");
    }

    @Test
    void withAMinimalImageAnInsertGetsItsDefaultsAndADeleteHasOnlyItsKey() {
        assertThat(insert(Envelope.DEBEZIUM, KEY_ONLY))
                .containsExactly("{'op':'c','before':null,'after':{'id':1,'name':null,'born':null}" + SOURCE);
        assertThat(delete(Envelope.DEBEZIUM, KEY_ONLY))
                .containsExactly("{'op':'d','before':{'id':1},'after':null" + SOURCE);
        assertThat(delete(Envelope.MAXWELL, KEY_ONLY)).containsExactly(MAXWELL + "'type':'delete','data':{'id':1}}");
        assertThat(delete(Envelope.CANAL, KEY_ONLY))
                .containsExactly(CANAL + "'type':'DELETE','old':null,'data':[{'id':'1'}]}");
    }

    @Test
    void aBatchHasConnectsSchemaOnceForARunOfRows() {
        assertThat(update(Envelope.CONNECT, ANN, row(2, null)))
                .hasSize(2)
                .satisfies(lines -> assertThat(lines.get(0)).startsWith("{'schema':"))
                .endsWith(",'payload':{'op':'c','before':null,'after':{'id':2,'name':null,'born':2}" + SOURCE + "}");
    }

    @Test
    void connectIsNeverSentPartOfARow() {
        assertThatThrownBy(() -> delete(Envelope.CONNECT, KEY_ONLY)).hasMessageContaining("part of a row of d.t");
    }
}
