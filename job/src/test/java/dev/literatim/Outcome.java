package dev.literatim;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.literatim.cli.Literatim;
import java.io.ByteArrayOutputStream;
import java.util.List;

/** How a command ended, with what it wrote to standard error and to standard output. */
public record Outcome(int status, String said, String printed) {

    public static Outcome of(List<String> arguments) {
        ByteArrayOutputStream said = new ByteArrayOutputStream();
        ByteArrayOutputStream printed = new ByteArrayOutputStream();
        try (StandardStreams unused = new StandardStreams(said, printed)) {
            return new Outcome(
                    Literatim.execute(arguments.toArray(String[]::new)), said.toString(UTF_8), printed.toString(UTF_8));
        }
    }

    /** Returns all that it wrote. */
    public String expect(int expected) {
        String all = said + printed;
        assertThat(status).as(all).isEqualTo(expected);
        assertThat(all).doesNotContain("\tat ", "fault of its own", "s3cr");
        return all;
    }

    public JsonNode json(int expected) {
        expect(expected);
        return Rig.json(printed);
    }
}
