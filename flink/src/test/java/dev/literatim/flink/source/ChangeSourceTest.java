package dev.literatim.flink.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.junit.jupiter.api.Test;

class ChangeSourceTest {
    private final SimpleVersionedSerializer<ChangeSource.Claim> serializer =
            ChangeSource.forTarget(null, null, null, true, null).getEnumeratorCheckpointSerializer();

    @Test
    void readsTheClaimThatFormatOneStoredForAJobWithATarget() throws IOException {
        byte[] stored = "{\"owner\":\"a job\",\"held\":true}".getBytes(UTF_8);

        assertThat(serializer.deserialize(1, stored)).isEqualTo(new ChangeSource.Claim("a job", true));
        assertThat(serializer.serialize(new ChangeSource.Claim("a job", true))).isEqualTo(stored);
    }

    @Test
    void readsThePlaceholderThatFormatOneStoredForAJobWithoutATarget() throws IOException {
        assertThat(new EmbeddedSource(null).getEnumeratorCheckpointSerializer().deserialize(1, "true".getBytes(UTF_8)))
                .isTrue();
    }
}
