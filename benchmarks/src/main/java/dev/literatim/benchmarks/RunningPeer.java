package dev.literatim.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.literatim.testbed.Commands;
import dev.literatim.testbed.Daemon;
import dev.literatim.testbed.Server;
import dev.literatim.testbed.Wait;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BooleanSupplier;

/**
 * A peer at the settings that lose the least. It cannot say when it has caught up, so a row is written and deleted in
 * another database until that delete comes out.
 */
final class RunningPeer implements Follower {
    static final String MARKS = "CREATE DATABASE marks; CREATE TABLE marks.marks (mark CHAR(36) PRIMARY KEY)";

    private static final Map<String, Object> EXACT = Map.of(
            "bigint.unsigned.handling.mode",
            "precise",
            "enable.time.adjuster",
            false,
            "event.converting.failure.handling.mode",
            "fail",
            "errors.max.retries",
            0,
            "poll.interval.ms",
            20);
    private static final Map<String, Object> EXACT_JSON =
            Map.of("converter.decimal.format", "numeric", "converter.replace.null.with.default", false);

    private final Peer peer;
    private final Server source;
    private final String database;
    private final Path output;
    private final Daemon daemon;
    /** Maxwell copies a table only when it is asked to. */
    private List<SourceTable> toAskFor;

    RunningPeer(Peer peer, Server source, String database, List<SourceTable> tables, Path output) {
        this.peer = peer;
        this.source = source;
        this.database = database;
        this.output = output;
        toAskFor = peer == Peer.MAXWELL ? tables : List.of();
        Map<String, Object> settings = peer.settings(source, database + ",marks", output);
        settings.putAll(EXACT_JSON);
        switch (peer) {
            case DEBEZIUM -> settings.putAll(EXACT);
            case FLINK_CDC -> {
                EXACT.forEach((key, value) -> settings.put("debezium." + key, value));
                settings.put("flink.execution.checkpointing.interval", "200 ms");
                tables.stream()
                        .filter(table -> !table.hasKey())
                        .forEach(table -> settings.put(
                                "chunk-key." + database + "." + table.name(),
                                table.columns().get(0).name()));
            }
            case MAXWELL -> {
                // To find its own it would send a statement that MySQL 8.4 no longer has.
                List<String> position = source.rows("SHOW BINARY LOG STATUS").get(0);
                settings.put("maxwell.init_position", position.get(0) + ":" + position.get(1) + ":0");
                settings.put("maxwell.bootstrapper", "sync");
            }
        }
        daemon = new Daemon(peer.command(settings, output, QUICK_START), Map.of(), output.resolve("said"));
    }

    @Override
    public Optional<String> catchUp() {
        try {
            follow();
        } catch (AssertionError waitedInVain) {
            return Optional.of("It runs, but writes no more. " + complaint().orElse(""));
        }
        return daemon.process().isAlive()
                ? Optional.empty()
                : Optional.of(complaint().orElseGet(daemon::said));
    }

    private Optional<String> complaint() {
        return daemon.said()
                .lines()
                .filter(line -> line.matches("\\S.*(Exception|Error).*"))
                .reduce((outer, cause) -> cause);
    }

    private void follow() {
        awaitMark();
        if (!toAskFor.isEmpty() && daemon.process().isAlive()) {
            toAskFor.forEach(table -> source.execute(
                    "INSERT INTO maxwell.bootstrap (database_name, table_name) VALUES ('%s', _utf8mb4 X'%s')"
                            .formatted(
                                    database,
                                    HexFormat.of().formatHex(table.name().getBytes(UTF_8)))));
            toAskFor = List.of();
            await(() -> source.value("SELECT MIN(is_complete) FROM maxwell.bootstrap")
                    .equals("1"));
            awaitMark();
        }
    }

    private void awaitMark() {
        String mark = UUID.randomUUID().toString();
        Path events = output.resolve("events.jsonl");
        await(() -> {
            source.execute("INSERT INTO marks.marks VALUES ('" + mark + "')", "DELETE FROM marks.marks");
            return Files.exists(events)
                    && Commands.read(events)
                            .lines()
                            .anyMatch(
                                    line -> line.contains(mark) && line.matches(".*\"(op\":\"d|type\":\"delete)\".*"));
        });
    }

    private void await(BooleanSupplier done) {
        Wait.until(peer + " has caught up", () -> !daemon.process().isAlive() || done.getAsBoolean());
    }

    @Override
    public Path output() {
        return output;
    }

    @Override
    public Spelling spelling() {
        return peer == Peer.MAXWELL ? Spelling.MAXWELL : Spelling.DEBEZIUM;
    }

    @Override
    public void close() {
        daemon.close();
    }
}
