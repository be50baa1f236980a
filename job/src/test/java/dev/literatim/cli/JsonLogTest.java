package dev.literatim.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.literatim.Rig;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.List;
import org.junit.jupiter.api.Test;

class JsonLogTest {
    @Test
    void eachMessageIsOneLineWhateverItHolds() {
        ByteArrayOutputStream said = new ByteArrayOutputStream();
        JsonLog log = new JsonLog(new PrintStream(said, true, UTF_8));
        String name = "shop.\"t\"}\nERROR x - forged";

        log.println("WARN dev.literatim.A - Copying " + name);
        new IllegalStateException("why").printStackTrace(log);
        log.flush();
        log.println("The cause.\nThe remedy.");

        List<JsonNode> entries = said.toString(UTF_8).lines().map(Rig::json).toList();
        assertThat(entries).map(entry -> entry.get("level").asText()).containsExactly("WARN", "ERROR");
        assertThat(entries)
                .map(entry -> entry.get("message").asText())
                .containsExactly("Copying " + name, "The cause.\nThe remedy.");
        assertThat(entries.get(0).get("exception").asText()).startsWith("java.lang.IllegalStateException: why\n\tat ");
    }
}
