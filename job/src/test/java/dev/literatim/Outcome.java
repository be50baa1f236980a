package dev.literatim;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.cli.Literatim;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.List;

/** How a command ended, with what it wrote to standard error. */
public record Outcome(int status, String said) {
    /** Runs the command in this JVM, which spares each of many short runs the start of a new one. */
    public static Outcome of(List<String> arguments) {
        PrintStream standardError = System.err;
        ByteArrayOutputStream said = new ByteArrayOutputStream();
        System.setErr(new PrintStream(said, true, UTF_8));
        try {
            return new Outcome(Literatim.execute(arguments.toArray(String[]::new)), said.toString(UTF_8));
        } finally {
            System.setErr(standardError);
        }
    }

    public String expect(int expected) {
        assertThat(status).as(said).isEqualTo(expected);
        assertThat(said).doesNotContain("\tat ", "fault of its own", "s3cr");
        return said;
    }
}
