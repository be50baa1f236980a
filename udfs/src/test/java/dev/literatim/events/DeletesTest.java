package dev.literatim.events;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.encode.JsonCells;
import dev.literatim.schema.DataType;
import dev.literatim.schema.TableName;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DeletesTest {
    private static final String ROW = "{\"ID\":1,\"d\":1.50,\"j\":{\"a\": [1e2, \"}\"]},\"s\":\"é\\\"😀\",\"n\":null}";

    private final Deletes deletes = new Deletes(
            new EventFormat(
                    Envelope.CANAL,
                    new JsonCells(JsonCells.LargeNumbers.NUMBER),
                    false,
                    EventFormat.Framing.MESSAGES,
                    false,
                    "p"),
            new TableName("db", "t"),
            7000);

    private static PastEvent event(String json) {
        return PastEvent.read(json.replace("ROW", ROW).getBytes(UTF_8)).orElseThrow();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            LITERATIM|{"ID":1}|{"op":"r","before":null,"after":ROW,"source":{},"json_nulls":{"before":[],"after":["n"]}}
            DEBEZIUM|{"ID":1}|{"op":"u","before":{"ID":1},"after":ROW,"source":{"connector":"mysql"}}
            MAXWELL|{"database":"db","table":"t","pk.id":1}|{"type":"update","data":ROW,"old":{"d":2}}
            CANAL|{"ID":1}|{"pkNames":["ID"],"isDdl":false,"type":"INSERT","old":null,"data":[ROW]}
            """)
    void aDeleteTakesBackTheVeryRowThatWasSentInItsOwnEnvelope(Envelope envelope, String key, String json) {
        PastEvent sent = event(json);
        PastEvent delete = PastEvent.read(deletes.ofRow(sent).orElseThrow()).orElseThrow();

        assertThat(delete.envelope()).isEqualTo(envelope);
        assertThat(delete.removed()).isEqualTo(sent.added());
        assertThat(delete.removed().orElseThrow()).startsWith(ROW);
        assertThat(delete.added()).isEmpty();
        assertThat(deletes.ofRow(delete)).isEmpty();

        KeySpelling spelling =
                new KeySpelling(envelope, List.of(new KeySpelling.Part("ID", DataType.Family.INTEGER, 0, "0")), null);
        for (var byKey :
                List.of(deletes.ofKey(key.getBytes(UTF_8), sent), deletes.ofKey(key.getBytes(UTF_8), spelling))) {
            assertThat(byKey.flatMap(PastEvent::read).flatMap(PastEvent::removed))
                    .hasValue("{\"ID\":1}[]");
        }
        assertThat(spelling.admits(key.getBytes(UTF_8))).isTrue();
        assertThat(spelling.admits(key.replace("1", "\"1\"").getBytes(UTF_8))).isFalse();
    }

    @Test
    void theRowBeforeAnUpdateIsPutTogetherFromWhatChanged() {
        assertThat(event("{\"type\":\"update\",\"data\":ROW,\"old\":{\"d\":2}}").removed())
                .hasValue(ROW.replace("1.50", "2") + "[]");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"", "text", "[1]", "{\"op\":", "{\"data\":1}", "{\"op\":\"t\",\"before\":null,\"after\":null}"})
    void otherMessagesAreNoEvents(String message) {
        assertThat(PastEvent.read(message.getBytes(UTF_8))).isEmpty();
    }
}
