package dev.literatim.events;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.literatim.bytes.Cursor;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The JSON here has ' for its quotes. */
class AbridgedTest {
    private static final String HEAD = "{'schema':{'field':'a,\\'payload\\':'}";

    private static byte[] bytes(String json) {
        return json.replace('\'', '"').getBytes(UTF_8);
    }

    @Test
    void aMessageTakesTheLastSchemaBeforeIt() {
        Abridged values = new Abridged();
        assertThat(Stream.of(HEAD + ",'payload':1}", "", ",'payload':2}", "{'schema':0,'payload':3}", ",'payload':4}")
                        .map(value -> values.complete(bytes(value))))
                .containsExactly(
                        bytes(HEAD + ",'payload':1}"),
                        bytes(""),
                        bytes(HEAD + ",'payload':2}"),
                        bytes("{'schema':0,'payload':3}"),
                        bytes("{'schema':0,'payload':4}"));
    }

    @Test
    void manyLinesArePassedOnInPartsOfWholeLines() {
        String tail = ",'payload':1}\n";
        List<String> parts = new ArrayList<>();
        Abridged.completeLines(
                new Cursor(bytes(HEAD + tail.repeat(20_000))), part -> parts.add(part.utf8(part.remaining())));

        assertThat(parts).hasSizeGreaterThan(1).allMatch(part -> part.endsWith("\n"));
        assertThat(String.join("", parts).getBytes(UTF_8)).isEqualTo(bytes((HEAD + tail).repeat(20_000)));
    }

    @Test
    void anEventWithoutAnySchemaIsNeverPassedOn() {
        assertThatIllegalStateException().isThrownBy(() -> new Abridged().complete(bytes(",'payload':1}")));
        assertThatIllegalStateException()
                .isThrownBy(() -> Abridged.completeLines(new Cursor(bytes(",'payload':1}\n")), Cursor::rest));
    }
}
