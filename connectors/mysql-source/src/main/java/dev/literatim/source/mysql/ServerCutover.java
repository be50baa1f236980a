package dev.literatim.source.mysql;

import static java.util.Objects.requireNonNull;

import dev.literatim.capture.CutoverSource;
import dev.literatim.capture.SourceSettings;
import dev.literatim.connector.Finding;
import dev.literatim.connector.Leftover;
import dev.literatim.ddl.Ddl;
import dev.literatim.ddl.TableClauses;
import dev.literatim.follow.SchemaLookup;
import dev.literatim.position.Position;
import dev.literatim.query.SourceCharacterSets;
import dev.literatim.query.SourceSql;
import dev.literatim.schema.Column;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import dev.literatim.source.mysql.binlog.History;
import dev.literatim.source.mysql.binlog.LogScan;
import dev.literatim.source.mysql.server.Definitions;
import dev.literatim.source.mysql.server.Hosting;
import dev.literatim.source.mysql.server.Replication;
import dev.literatim.source.mysql.server.SourceChecks;
import dev.literatim.source.mysql.server.SourceConnection;
import dev.literatim.source.mysql.server.SourceError;
import dev.literatim.source.mysql.server.SourcePositions;
import dev.literatim.text.Transcoder;
import java.math.BigInteger;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A MySQL or MariaDB source that the application is about to leave. */
final class ServerCutover implements CutoverSource {
    private static final Pattern COUNTER = Pattern.compile("(?m)^\\) ENGINE=\\S+ AUTO_INCREMENT=(\\d+)");

    private final SourceSettings settings;
    private final SourceConnection source;
    private final SourceCharacterSets charsets;
    private final Position began;
    private final boolean unlogged;
    /** Null if the binlog shows the writes, and until {@link #watchWrites}. */
    private @Nullable WriteWatch watch;

    ServerCutover(SourceSettings settings) {
        this.settings = settings;
        source = SourceConnection.open(settings.server());
        charsets = SourceConnection.characterSets(settings.server());
        unlogged = UnloggedSource.cause(settings, source).isPresent();
        began = unlogged ? Position.NONE : SourcePositions.logged(source);
    }

    @Override
    public void watchWrites(boolean writesStopped) {
        if (unlogged) {
            watch = new WriteWatch(settings, source);
            watch.doubt().filter(doubt -> doubt.seen() || !writesStopped).ifPresent(doubt -> {
                throw new Refusal("The source has no usable binlog, and " + doubt.cause()
                        + ", so nothing has been cut over.\n" + doubt.remedy()
                        + (doubt.seen() ? "." : "; or end every session that has written, and pass --writes-stopped."));
            });
        }
    }

    @Override
    public Position loggedAtFirst() {
        return began;
    }

    @Override
    public Optional<String> firstChange(Set<TableName> tables) {
        if (!unlogged) {
            return LogScan.firstChange(settings, source, began, tables);
        }
        requireNonNull(watch).inspect(source).ifPresent(what -> {
            throw new Refusal(
                    "The source has no usable binlog, and " + what + ", so nothing has been cut over.\n"
                            + "Stop all its writers and run cutover again. From MySQL 8 on, SET GLOBAL super_read_only = ON does that.");
        });
        return Optional.empty();
    }

    @Override
    public boolean readOnly() {
        return WriteWatch.readOnly(source);
    }

    @Override
    public String toMakeReadOnly() {
        return Hosting.of(source).toMakeReadOnly();
    }

    /**
     * Why writes may still be on their way to the source from another server, with the remedy. There {@code read_only}
     * proves nothing, so it takes the user's word that the writers have stopped.
     */
    @Override
    public Optional<String> upstream(boolean writesStopped) {
        List<Replication.Channel> channels;
        try {
            channels = Replication.channels(source);
        } catch (Refusal unknown) {
            return Optional.of(String.valueOf(unknown.getMessage()));
        }
        Optional<String> replica = channels.stream()
                .filter(channel -> !writesStopped || !channel.level())
                .findFirst()
                .map(channel -> "The source is " + channel + ". Its primary may hold writes that it does not.\n"
                        + (hasOwnTransactions() ? "Stop" : "Point --source at the primary, or stop")
                        + " the application, let the replica catch up and pass --writes-stopped."
                        + (channel.running()
                                ? ""
                                : " If it has been promoted, run RESET %s ALL there."
                                        .formatted(source.version().mySqlAtLeast(80_022) ? "REPLICA" : "SLAVE")));
        return replica.isPresent() || writesStopped || !Replication.clustered(source)
                ? replica
                : Optional.of(
                        "The source is one member of a cluster, whose other members may still take writes.\nStop the application, and pass --writes-stopped.");
    }

    /** A replica's own are in the pipeline's position, and its primary is then refused for lacking them. */
    private boolean hasOwnTransactions() {
        if (unlogged) {
            return true;
        }
        String server = History.serverOf(source);
        return source.version().mariaDb()
                ? began.toGtidSet().lastOfEachServer().stream()
                        .anyMatch(last -> Long.toString(last.server()).equals(server))
                : began.kind() == Position.Kind.OFFSET || began.toString().contains(server);
    }

    @Override
    public List<Table> definitions(List<TableName> tables) {
        Definitions definitions = new Definitions(settings, charsets, SourceChecks.foldsNames(source));
        return tables.stream()
                .map(name -> definitions.readWithLabels(source, name))
                .flatMap(answer ->
                        answer instanceof SchemaLookup.Found found ? Stream.of(found.table()) : Stream.empty())
                .toList();
    }

    @Override
    public Set<String> stampedColumns(TableName table) {
        return source
                .rows(
                        "SELECT column_name FROM information_schema.columns WHERE table_schema = %s AND table_name = %s AND LOWER(extra) LIKE '%%on update%%'"
                                .formatted(SourceSql.text(table.database()), SourceSql.text(table.table())))
                .stream()
                .map(row -> row.get(0))
                .collect(Collectors.toSet());
    }

    @Override
    public BigInteger counter(TableName table) {
        Matcher counter = COUNTER.matcher(
                source.rows("SHOW CREATE TABLE " + SourceSql.name(table)).get(0).get(1));
        return counter.find() ? new BigInteger(counter.group(1)) : BigInteger.ONE;
    }

    @Override
    public Transcoder transcoder(String characterSet) {
        return charsets.transcoder(characterSet);
    }

    @Override
    public TableClauses clauses(TableName table) {
        byte[] shown = requireNonNull(source.cells("SHOW CREATE TABLE " + SourceSql.name(table))
                .get(0)
                .get(1));
        return Ddl.clauses(shown, table, source.version(), charsets);
    }

    /** A trigger that only tidies the value which it is given does not count. */
    @Override
    public List<Column> filledByTriggers(Table table) {
        List<List<String>> bodies = source.rows(
                "SELECT action_statement FROM information_schema.triggers WHERE event_object_schema = %s AND event_object_table = %s AND action_timing = 'BEFORE' AND event_manipulation = 'INSERT'"
                        .formatted(
                                SourceSql.text(table.name().database()),
                                SourceSql.text(table.name().table())));
        return table.columns().stream()
                .filter(column -> bodies.stream().anyMatch(body -> fills(body.get(0), column.name())))
                .toList();
    }

    private static boolean fills(String trigger, String column) {
        String field = "`?NEW`?\\s*\\.\\s*`?" + Pattern.quote(column) + "(?![\\w$])`?";
        Pattern given = Pattern.compile("(?i)" + field);
        return Pattern.compile("(?i)(?:\\bSET|,)\\s*" + field + "\\s*:?=([^;]*)")
                .matcher(trigger)
                .results()
                .map(assignment -> assignment.group(1))
                .anyMatch(value ->
                        !given.matcher(value).find() || value.matches("(?is).*(IFNULL|COALESCE|IS\\s+NULL).*"));
    }

    @Override
    public Optional<byte[]> evaluate(String expression) {
        try {
            return Optional.ofNullable(
                    source.cells("SELECT " + expression).get(0).get(0));
        } catch (SourceError e) {
            return Optional.empty();
        }
    }

    @Override
    public List<Finding> leftovers(List<Table> tables) {
        return new Leftovers(source).findings(tables);
    }

    @Override
    public List<Leftover> leftoverDefinitions(List<Table> tables) {
        return new Leftovers(source).definitions(tables, this::clauses);
    }

    @Override
    public void close() {
        source.close();
    }
}
