package dev.literatim.peer;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.zendesk.maxwell.Maxwell;
import com.zendesk.maxwell.MaxwellConfig;
import com.zendesk.maxwell.MaxwellContext;
import com.zendesk.maxwell.producer.AbstractProducer;
import com.zendesk.maxwell.row.RowMap;
import java.io.Reader;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;

/**
 * Runs Maxwell under a properties file, and writes its events to a file. Its own file producer would slow it, because
 * that encodes each row twice and flushes each.
 */
public final class MaxwellPeer extends AbstractProducer {
    private static final String OPTION = "maxwell.";

    private final Writer out;
    private final long wanted;
    private long written;

    private MaxwellPeer(MaxwellContext context, Writer out, long wanted) {
        super(context);
        this.out = out;
        this.wanted = wanted;
    }

    public static void main(String[] arguments) throws Exception {
        Properties settings = new Properties();
        try (Reader file = Files.newBufferedReader(Path.of(arguments[0]))) {
            settings.load(file);
        }
        MaxwellConfig config = new MaxwellConfig(settings.stringPropertyNames().stream()
                .filter(key -> key.startsWith(OPTION))
                .map(key -> "--" + key.substring(OPTION.length()) + "=" + settings.getProperty(key))
                .toArray(String[]::new));
        Writer out = Files.newBufferedWriter(Path.of(settings.getProperty("peer.output")), UTF_8);
        config.producerFactory =
                context -> new MaxwellPeer(context, out, Long.parseLong(settings.getProperty("peer.events")));
        // It returns only after an error, which it has logged.
        new Maxwell(config).run();
        Runtime.getRuntime().halt(1);
    }

    @Override
    public void push(RowMap row) throws Exception {
        String event = row.toJSON(outputConfig);
        if (event != null) {
            out.write(event);
            out.write('\n');
            if (row.isTXCommit()) {
                out.flush();
            }
            if (++written == 1) {
                System.out.println("first row");
            }
            if (written == wanted) {
                System.out.println("last row");
            }
        }
        context.setPosition(row);
    }
}
