package dev.literatim.position;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.literatim.catalog.StateJson;
import java.io.IOException;
import org.apache.flink.util.InstantiationUtil;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PositionTest {
    private static final String SERVER = "3e11fa47-71ca-11e1-9e33-c80aa9429562";
    private static final String VGTID =
            "{\"shards\":{\"-80\":{\"gtid\":\"MySQL56/" + SERVER + ":1-5\",\"copying\":{\"t\":\"\"}}}}";

    @ParameterizedTest
    @ValueSource(strings = {"", "5-2-3,0-1-10", SERVER + ":4-6,\n" + SERVER + ":1-3", VGTID})
    void isStoredAsItsTextEvenAfterParsing(String text) throws IOException, ClassNotFoundException {
        Position position = Position.of(text);
        assertThat(position.contains(Position.EMPTY)).isTrue();

        assertThat(position).hasToString(text);
        assertThat(StateJson.write(position)).isEqualTo(StateJson.write(text));
        assertThat(StateJson.read(StateJson.write(text), Position.class)).isEqualTo(position);
        Position sent = InstantiationUtil.clone(position);
        assertThat(sent).isEqualTo(position);
        assertThat(sent.contains(position)).isTrue();
    }

    @Test
    void isNotParsedToBePassedOn() {
        Position position = StateJson.read(StateJson.write(Position.of("x-y-z")), Position.class);

        assertThat(position.kind()).isEqualTo(Position.Kind.GTID_SET);
        assertThatThrownBy(() -> position.contains(Position.EMPTY)).isInstanceOf(NumberFormatException.class);
    }

    @Test
    void isParsedOnce() {
        Position position = Position.of(SERVER + ":1-5");

        assertThat(position.parsed()).isSameAs(position.parsed());
    }

    @Test
    void aVgtidHoldsItsShardsTransactions() {
        Position position = Position.of(VGTID);

        assertThat(position.kind()).isEqualTo(Position.Kind.VGTID);
        assertThat(position.lacking(Position.of(SERVER + ":1-8"))).isEqualTo(3);
    }

    @ParameterizedTest
    @ValueSource(strings = {SERVER + ":6", "0-1-11"})
    void doesNotChangeWithASetTakenFromIt(String next) {
        Position position = Position.of(SERVER + ":1-5,0-1-10");
        GtidSet set = position.toGtidSet();
        set.add(Gtid.parse(next));

        assertThat(set.contains(position)).isTrue();
        assertThat(position.contains(Gtid.parse(next))).isFalse();
    }

    @Test
    void anOffsetHoldsWhatStartsBeforeIt() {
        Position position = Position.of("host-1.example-bin.999999:5000000000");

        assertThat(position.kind()).isEqualTo(Position.Kind.OFFSET);
        assertThat(position.toGtidSet().toPosition()).isEqualTo(position);
        assertThat(position.contains(Gtid.parse("host-1.example-bin.999999:4999999999")))
                .isTrue();
        assertThat(position.contains(Gtid.parse("host-1.example-bin.999999:5000000000")))
                .isFalse();
        assertThat(position.contains(Position.of("host-1.example-bin.1000000:4")))
                .isFalse();
        assertThat(position.contains(Position.of("renamed.999998:6000000000"))).isTrue();
        assertThat(position.beyond(position)).isEqualTo(position);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", SERVER + ":1-5"})
    void gtidsComeAfterEveryOffset(String gtids) {
        Position offset = Position.of("binlog.000002:157");

        assertThat(Position.of(gtids).contains(offset)).isTrue();
        assertThat(offset.contains(Position.of(gtids))).isFalse();
    }
}
