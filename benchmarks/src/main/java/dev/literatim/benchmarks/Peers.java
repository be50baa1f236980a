package dev.literatim.benchmarks;

import static java.util.stream.Collectors.joining;

import dev.literatim.testbed.Commands;
import dev.literatim.testbed.Server;
import dev.literatim.testbed.Sql;
import dev.literatim.testbed.Wait;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;

/** Times the peers over a backlog. */
record Peers(Backlog backlog, Path folder) {
    static final Map<String, Object> TUNED =
            Map.of("poll.interval.ms", 5, "max.batch.size", 8192, "max.queue.size", 32_768);

    enum Tuning {
        DEFAULT,
        TUNED
    }

    /** Debezium cannot be started at a position, so it takes its own before the backlog is logged. */
    void positionDebezium() {
        Map<String, Object> settings = settings(Peer.DEBEZIUM, folder);
        settings.putAll(Map.of(
                "snapshot.mode",
                "no_data",
                "peer.events",
                0,
                "heartbeat.interval.ms",
                100,
                "offset.flush.interval.ms",
                0));
        run(
                Peer.DEBEZIUM,
                settings,
                said -> false,
                said -> said.lines().filter("positioned"::equals).count() > 1,
                () -> {});
    }

    Cost debezium(Tuning tuning, Path output) {
        Commands.run(Commands.of("cp", folder.resolve("offsets"), folder.resolve("history"), output));
        Map<String, Object> settings = settings(Peer.DEBEZIUM, output);
        settings.put("snapshot.mode", "no_data");
        settings.putAll(tuning == Tuning.TUNED ? TUNED : Map.of());
        return toJson(Peer.DEBEZIUM, settings);
    }

    /** It has nothing to tune here. */
    Cost maxwell(Path output) {
        backlog.source().execute("SET sql_log_bin = 0", "DROP DATABASE IF EXISTS maxwell");
        Map<String, Object> settings = settings(Peer.MAXWELL, output);
        settings.put("maxwell.init_position", backlog.file() + ":" + backlog.offset() + ":0");
        return toJson(Peer.MAXWELL, settings);
    }

    Cost flinkCdc(Tuning tuning, Path output) {
        Map<String, Object> settings = flink(output, tuning);
        settings.putAll(Map.of("binlog.file", backlog.file(), "binlog.position", backlog.offset()));
        (tuning == Tuning.TUNED ? TUNED : Map.<String, Object>of())
                .forEach((key, value) -> settings.put("debezium." + key, value));
        return toJson(Peer.FLINK_CDC, settings);
    }

    /** Through Flink SQL into the stock JDBC sink, which is how it applies updates and deletes. */
    Cost flinkCdc(Tuning tuning, Server postgres) {
        Workload workload = backlog.workload();
        String columns =
                "(id DECIMAL(20, 0), customer_id INT, status STRING, flags STRING, email STRING, note STRING, amount DECIMAL(12, 2), created_at TIMESTAMP(6), updated_at TIMESTAMP(0),"
                        + " attrs STRING, qty SMALLINT, weight DOUBLE, "
                        + workload.moreColumns().stream()
                                .map(name -> name + " STRING, ")
                                .collect(joining()) + "PRIMARY KEY (id) NOT ENFORCED)";
        Map<String, Object> from = new TreeMap<>(Map.of(
                "connector",
                "mysql-cdc",
                "hostname",
                "127.0.0.1",
                "port",
                backlog.source().port(),
                "database-name",
                workload,
                "table-name",
                "orders",
                "server-time-zone",
                "UTC",
                "scan.startup.mode",
                "specific-offset",
                "scan.startup.specific-offset.file",
                backlog.file(),
                "scan.startup.specific-offset.pos",
                backlog.offset()));
        Map<String, Object> to = new TreeMap<>(Map.of(
                "connector",
                "jdbc",
                "table-name",
                workload + ".orders",
                "url",
                "jdbc:postgresql://127.0.0.1:" + postgres.port() + "/postgres?stringtype=unspecified"
                        + (tuning == Tuning.TUNED ? "&reWriteBatchedInserts=true" : "")));
        if (tuning == Tuning.TUNED) {
            TUNED.forEach((key, value) -> from.put("debezium." + key, value));
            to.put("sink.buffer-flush.max-rows", 10_000);
        }
        Map<String, Object> settings = flink(folder, tuning);
        settings.put(
                "peer.sql",
                "CREATE TABLE a " + columns + with(from) + "; CREATE TABLE b " + columns + with(to)
                        + "; INSERT INTO b SELECT * FROM a");

        // The sink keeps the order of its flushes, so the first and the last transaction tell how far it is.
        String ends =
                "SELECT MAX(id), MAX(CASE WHEN id = 1 THEN customer_id END), MAX(CASE WHEN id = 1000 THEN customer_id END) FROM (SELECT id, customer_id FROM "
                        + workload + ".orders WHERE id IN (1, 1000) UNION ALL SELECT MAX(id), 0 FROM " + workload
                        + ".orders) ends";
        List<List<String>> last = backlog.source().rows(ends);
        try (Sql watch = postgres.connect()) {
            List<List<String>> first = watch.rows(ends);
            return run(
                    Peer.FLINK_CDC,
                    settings,
                    said -> !watch.rows(ends).equals(first),
                    said -> watch.rows(ends).equals(last),
                    // A flush writes its deletes after its upserts.
                    () -> Wait.until("Flink CDC's last flush is whole", () -> backlog.isIn(postgres)));
        }
    }

    static String with(Map<String, Object> options) {
        return options.entrySet().stream()
                .map(option -> "'" + option.getKey() + "' = '" + option.getValue() + "', ")
                .collect(joining("", " WITH (", "'username' = 'admin', 'password' = '" + Server.PASSWORD + "')"))
                .replace("'admin'", options.containsKey("url") ? "'postgres'" : "'admin'");
    }

    private Map<String, Object> flink(Path output, Tuning tuning) {
        Map<String, Object> settings = settings(Peer.FLINK_CDC, output);
        settings.put("flink.pipeline.object-reuse", tuning == Tuning.TUNED);
        return settings;
    }

    private Map<String, Object> settings(Peer peer, Path output) {
        Map<String, Object> settings =
                peer.settings(backlog.source(), backlog.workload().toString(), output);
        settings.put("peer.events", backlog.changes());
        return settings;
    }

    private Cost toJson(Peer peer, Map<String, Object> settings) {
        return run(peer, settings, said -> said.contains("first row"), said -> said.contains("last row"), () -> {});
    }

    private Cost run(
            Peer peer,
            Map<String, Object> settings,
            Predicate<String> begun,
            Predicate<String> done,
            Runnable afterwards) {
        return Cost.of(peer.command(settings, folder), Map.of(), folder, begun, done, afterwards);
    }
}
