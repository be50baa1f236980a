package dev.literatim.table;

import static java.util.Objects.requireNonNullElse;

import dev.literatim.capture.SourceSettings;
import dev.literatim.config.Endpoint;
import dev.literatim.config.Password;
import dev.literatim.config.PasswordOptions;
import dev.literatim.config.RuleOption;
import dev.literatim.config.StartPoint;
import dev.literatim.config.StartupOptions;
import dev.literatim.config.UsageError;
import dev.literatim.flink.sequence.ReadOptions;
import dev.literatim.mapping.Encoding;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The options after WITH, which have the names of the pipeline file's keys. A mistake in them is a {@link UsageError}.
 */
final class SqlOptions {
    static final String IDENTIFIER = "literatim";
    static final String SOURCE = "source";
    static final String TABLE = "table";
    static final String ENCODING = "encoding";
    static final List<String> COMMON = List.of(
            SOURCE,
            "source-password-file",
            "source-password-command",
            "mode",
            "from",
            "until",
            "on-purge",
            "snapshot-per-table",
            "max-copy-rate",
            "parallelism",
            "literal-labels",
            "trust-binlog-filters",
            "changelog",
            "on-truncate",
            "zero-dates",
            ENCODING);

    private final Map<String, String> given;
    private final Endpoint server;

    /**
     * @param own the names that are known beside the common ones
     * @param known the password, if no option gives one; null for that of the environment
     */
    SqlOptions(Map<String, String> given, List<String> own, @Nullable Password known) {
        this.given = given;
        List<String> names = Stream.concat(own.stream(), COMMON.stream()).toList();
        for (String name : new TreeSet<>(given.keySet())) {
            if (!names.contains(name)) {
                throw new UsageError(
                        "There is no option '%s' here. The options are %s.".formatted(name, String.join(", ", names)));
            }
        }
        String url = given.get(SOURCE);
        if (url == null) {
            throw new UsageError("Say what to read, as in 'source' = 'mysql://user@host:3306/database'.");
        }
        String file = given.get("source-password-file");
        String command = given.get("source-password-command");
        server = ReadOptions.server(
                url.strip(),
                known != null && file == null && command == null
                        ? known
                        : PasswordOptions.choose(SOURCE, file == null ? null : Path.of(file), command));
    }

    Endpoint server() {
        return server;
    }

    TableSelection tables() {
        return TableSelection.parse(given.getOrDefault(TABLE, ""), server);
    }

    /** It names no database, so that it is the same for the tables of all. */
    ReadOptions read() {
        String from = given.get("from");
        StartupOptions startup = new StartupOptions(
                mode(),
                from == null ? null : StartPoint.parse(from),
                choice("until", "", "caught-up").equals("caught-up"),
                requireNonNullElse(number("max-copy-rate"), 0),
                flag("snapshot-per-table"));
        if (from != null && startup.mode() != StartupOptions.Mode.STREAM_ONLY) {
            throw new UsageError("'from' goes only with 'mode' = 'stream-only', since a copy starts from the present.");
        }
        if (startup.mode() == StartupOptions.Mode.STREAM_ONLY
                && choice("on-purge", "stop", "recopy").equals("recopy")) {
            throw new UsageError(
                    "'on-purge' = 'recopy' retracts all of a table's rows, which a stream without a copy does not have.");
        }
        return new ReadOptions(
                new Endpoint(server.host(), server.port(), server.user(), server.password(), "", server.tls(), null),
                startup.checked(),
                choice("on-purge", "stop", "recopy").equals("recopy")
                        ? SourceSettings.OnPurge.RECOPY
                        : SourceSettings.OnPurge.STOP,
                flag("literal-labels"),
                flag("trust-binlog-filters"),
                number("parallelism"));
    }

    RowOptions rows() {
        boolean copied = mode() != StartupOptions.Mode.STREAM_ONLY;
        boolean retracts = choice("on-truncate", "retract", "stop").equals("retract");
        if (!copied && retracts && given.containsKey("on-truncate")) {
            throw new UsageError(
                    "'on-truncate' = 'retract' needs all of a table's rows, which a stream without a copy does not have.");
        }
        return new RowOptions(
                choice("changelog", "retract", "append").equals("append"),
                copied && retracts ? RowOptions.OnTruncate.RETRACT : RowOptions.OnTruncate.STOP,
                choice("zero-dates", "refuse", "null").equals("null"),
                RuleOption.parse(
                        "--encoding",
                        List.of(given.getOrDefault(ENCODING, "").split("[,;]", -1)),
                        text -> Encoding.parse(text, server.database())),
                copied);
    }

    private StartupOptions.Mode mode() {
        return given.containsKey("from") && !given.containsKey("mode")
                ? StartupOptions.Mode.STREAM_ONLY
                : StartupOptions.Mode.valueOf(choice("mode", "copy-and-stream", "copy-only", "stream-only")
                        .replace('-', '_')
                        .toUpperCase(Locale.ROOT));
    }

    private boolean flag(String name) {
        return choice(name, "false", "true").equals("true");
    }

    /** The first is the default. */
    private String choice(String name, String... values) {
        String value = given.getOrDefault(name, values[0]).strip().toLowerCase(Locale.ROOT);
        if (!List.of(values).contains(value)) {
            throw new UsageError("'%s' takes %s."
                    .formatted(
                            name,
                            Stream.of(values)
                                    .filter(one -> !one.isEmpty())
                                    .collect(Collectors.joining("' or '", "'", "'"))));
        }
        return value;
    }

    private @Nullable Integer number(String name) {
        String text = given.get(name);
        try {
            return text == null ? null : Integer.valueOf(text.strip());
        } catch (NumberFormatException e) {
            throw new UsageError("'" + name + "' takes a whole number.");
        }
    }
}
