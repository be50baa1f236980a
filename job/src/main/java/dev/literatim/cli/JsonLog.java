package dev.literatim.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.PrintStream;
import java.time.Instant;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Standard error as one JSON object for each message. SLF4J's simple logger has no layouts, so this takes its place as
 * the stream: the logger prints a message, then each line of any stack trace, and then flushes. Whatever else is
 * printed there is an error, such as the refusal that ends the run.
 */
final class JsonLog extends PrintStream {
    private static final Pattern LOGGED =
            Pattern.compile("(TRACE|DEBUG|INFO|WARN|ERROR) (\\S+) - (.*)", Pattern.DOTALL);

    private final PrintStream standardError;
    private static final ThreadLocal<@Nullable ObjectNode> UNFLUSHED = new ThreadLocal<>();

    JsonLog(PrintStream standardError) {
        super(standardError, false, UTF_8);
        this.standardError = standardError;
    }

    @Override
    public void println(@Nullable String line) {
        flush();
        Matcher logged = LOGGED.matcher(String.valueOf(line));
        if (logged.matches()) {
            UNFLUSHED.set(entry(logged.group(1), logged.group(3)).put("logger", logged.group(2)));
        } else {
            standardError.println(entry("ERROR", String.valueOf(line)));
        }
    }

    @Override
    public void println(@Nullable Object line) {
        ObjectNode entry = UNFLUSHED.get();
        if (entry == null) {
            println(String.valueOf(line));
        } else {
            entry.put("exception", entry.path("exception").asText() + line + "\n");
        }
    }

    /** The JVM begins the report of an uncaught exception so. */
    @Override
    public void print(@Nullable String text) {
        println(text);
    }

    @Override
    public void flush() {
        ObjectNode entry = UNFLUSHED.get();
        UNFLUSHED.remove();
        if (entry != null) {
            standardError.println(entry);
        }
        standardError.flush();
    }

    private static ObjectNode entry(String level, String message) {
        return JsonNodeFactory.instance
                .objectNode()
                .put("time", Instant.now().toString())
                .put("level", level)
                .put("message", message)
                .put("thread", Thread.currentThread().getName());
    }
}
