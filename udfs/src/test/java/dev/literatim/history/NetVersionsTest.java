package dev.literatim.history;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;

class NetVersionsTest {
    private final NetVersions<String, String> versions = new NetVersions<>();

    private void update(String key, String row, long time) {
        versions.end(key, time);
        versions.begin(key, row, time);
    }

    @Test
    void onlyTheFirstChangeEndsAStoredVersionAndATransactionLeavesOne() {
        update("a", "1", 10);
        update("a", "2", 10);
        update("a", "3", 20);
        versions.begin("b", "4", 20);
        versions.end("b", 30);
        versions.end("c", 30);

        assertThat(versions.endings()).isEqualTo(Map.of("a", 10L, "c", 30L));
        assertThat(versions.closed())
                .containsExactly(
                        new NetVersions.Version<>("a", "2", 10, 20L), new NetVersions.Version<>("b", "4", 20, 30L));
        assertThat(versions.open()).containsExactly(new NetVersions.Version<>("a", "3", 20, null));
    }
}
