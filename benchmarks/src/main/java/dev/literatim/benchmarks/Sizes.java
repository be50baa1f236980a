package dev.literatim.benchmarks;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.literatim.testbed.Commands;
import dev.literatim.testbed.Flavor;
import dev.literatim.testbed.Server;
import dev.literatim.testbed.Sql;
import dev.literatim.testbed.TcpProxy;
import dev.literatim.testbed.Wait;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Sizes that would show a cost which grows faster than the work. */
final class Sizes {
    private static final int MILLION = 1_000_000;
    private static final Map<String, Consumer<Sizes>> WORKLOADS = new TreeMap<>(Map.of(
            "table",
            Sizes::table,
            "transaction",
            Sizes::transaction,
            "keyless",
            Sizes::keyless,
            "skew",
            Sizes::skew,
            "cascades",
            Sizes::cascades,
            "rows",
            Sizes::largeRows,
            "verify",
            Sizes::verify,
            "shards",
            Sizes::shards,
            "tables",
            Sizes::manyTables));

    private final Server source;
    private final Server target;
    private final Path state = Commands.temporaryFolder();
    private String database = "";
    private String heap = "";

    private Sizes(Flavor target) {
        this.source = Benchmarks.source();
        this.target = Benchmarks.target(target);
    }

    /** Takes the target, and the workloads; without any, all of them. */
    static void run(List<String> arguments) {
        List<String> chosen =
                arguments.size() > 1 ? arguments.subList(1, arguments.size()) : List.copyOf(WORKLOADS.keySet());
        Optional<Flavor> target = Arrays.stream(Flavor.values())
                .filter(flavor -> arguments.indexOf(flavor.toString()) == 0)
                .findFirst();
        if (target.isEmpty() || !WORKLOADS.keySet().containsAll(chosen)) {
            throw new IllegalArgumentException(
                    "The targets are postgres, mysql84 and mariadb, and the sizes " + WORKLOADS.keySet());
        }
        Sizes benchmark = new Sizes(target.orElseThrow());
        try {
            benchmark.source.script(
                    "",
                    "SET sql_log_bin = 0; CREATE DATABASE work; CREATE TABLE work.thousand (n INT PRIMARY KEY) SELECT n FROM "
                            + Sql.numbers(1000));
            benchmark.begin("idle", "512m");
            benchmark.measure("A run with nothing to do");
            chosen.forEach(name -> requireNonNull(WORKLOADS.get(name)).accept(benchmark));
        } finally {
            Commands.deleteTree(benchmark.state);
        }
    }

    private void table() {
        for (int millions : List.of(1, 10)) {
            begin("table" + millions, "512m");
            unlogged("CREATE TABLE t (id INT PRIMARY KEY, v INT, note VARCHAR(40));"
                    + insert(millions, "n, n % 1000, CONCAT('note number ', n)"));
            measureAndCheck("Copy of " + millions + " million rows");
        }
    }

    private void transaction() {
        for (int millions : List.of(1, 5)) {
            begin("transaction" + millions, "512m");
            unlogged("CREATE TABLE t (id INT PRIMARY KEY, v INT, note VARCHAR(40))");
            run();
            source.script(database, "BEGIN;" + insert(millions, "n, n % 1000, CONCAT('note number ', n)") + "COMMIT");
            measureAndCheck("One transaction of " + millions + " million inserts");
        }
    }

    private void keyless() {
        for (int millions : List.of(1, 10)) {
            begin("keyless" + millions, "512m");
            unlogged("CREATE TABLE t (id INT, v INT);" + insert(millions, "n, n % 1000"));
            measureAndCheck("Copy of " + millions + " million rows without a key");
            source.script(database, "DELETE FROM t WHERE id % 10 = 0");
            measureAndCheck("Deleting a tenth of them");
        }
    }

    /** The text key gives the children row state. */
    private void cascades() {
        begin("cascades", "512m");
        unlogged("CREATE TABLE p (k VARCHAR(9) PRIMARY KEY); INSERT INTO p SELECT n - 1 FROM work.thousand;"
                + "CREATE TABLE t (id INT PRIMARY KEY, v INT, k VARCHAR(9), FOREIGN KEY (k) REFERENCES p (k) ON DELETE CASCADE); SET foreign_key_checks = 0;"
                + insert(10, "n, n % 1000, IF(n <= 1000000, 0, 1 + n DIV 10500)"));
        measureAndCheck("Copy of 10 million children, and their row state");
        source.script(database, "DELETE FROM p WHERE k = '0'");
        measureAndCheck("Deleting a parent of 1 million of them");
    }

    private void skew() {
        begin("skew", "512m");
        unlogged("CREATE TABLE t (v INT, id BIGINT, PRIMARY KEY (v, id));" + insert(3, "IF(n > 2999000, n, 1), n * n"));
        measureAndCheck("Copy of 3 million rows, nearly all with one first key part");
    }

    private void largeRows() {
        begin("large_rows", "512m");
        String insert =
                "INSERT INTO t SELECT n + %d, n, REPEAT(UNHEX(MD5(n)), 4194304) FROM work.thousand WHERE n <= 4";
        unlogged("CREATE TABLE t (id INT PRIMARY KEY, v INT, body LONGBLOB);" + insert.formatted(0));
        measureAndCheck("Copy of 4 rows of 64 MB");
        source.script(
                database, insert.formatted(4) + "; UPDATE t SET v = v + 1 WHERE id > 5; DELETE FROM t WHERE id = 1");
        measureAndCheck("4 inserts, 3 updates and a delete of such rows");
        check("SELECT id, MD5(body) FROM " + database + ".t ORDER BY id");
    }

    private void manyTables() {
        begin("many_tables", "1g");
        unlogged(IntStream.range(0, 10_000)
                .mapToObj(n ->
                        "CREATE TABLE t%1$d (id INT PRIMARY KEY, v INT, note VARCHAR(40)); INSERT INTO t%1$d VALUES (1, %1$d, 'x');"
                                .formatted(n))
                .collect(joining()));
        long began = System.nanoTime();
        CompletableFuture<Cost> copy = CompletableFuture.supplyAsync(this::run, work -> new Thread(work).start());
        Wait.until("every table has been created", () -> {
            Wait.pause(Duration.ofSeconds(1));
            return copy.isDone()
                    || target.value("SELECT COUNT(*) FROM literatim.literatim_tables WHERE pipeline = '" + database
                                    + "'")
                            .equals("10000");
        });
        System.out.printf(
                Locale.ROOT,
                "%-62s %6.1f s%n",
                "First start on 10,000 tables, until it follows the binlog",
                (System.nanoTime() - began) / 1e9);
        report("The same run, until every table is copied and indexed", copy.join());
        check("SELECT COUNT(*) FROM information_schema.tables WHERE table_schema = '" + database + "'");
        String entries = "SELECT state FROM literatim.literatim_tables WHERE pipeline = '" + database + "'";
        List<List<String>> catalog = target.rows(entries);
        source.script(database, "ALTER TABLE t5000 ADD c INT; INSERT INTO t5000 VALUES (2, 2, 'y', 2)");
        try (TcpProxy proxy = new TcpProxy(target)) {
            AtomicLong sent = new AtomicLong();
            proxy.intercept((request, link) -> {
                sent.addAndGet(request.length());
                return request;
            });
            report("Resuming them, with one ALTER", run(target.url(proxy.port(), "")));
            System.out.printf(
                    Locale.ROOT,
                    "  That run sent the target %,d bytes; the catalog there has %,d.%n",
                    sent.get(),
                    catalog.stream().mapToLong(row -> row.get(0).length()).sum());
        }
        check("SELECT * FROM " + database + ".t5000 ORDER BY id");
    }

    private void shards() {
        begin("shards", "1g");

        unlogged(
                onEachShard(
                        "CREATE DATABASE shard#; CREATE TABLE shard#.t (id INT PRIMARY KEY, v INT, KEY (v)); INSERT INTO shard#.t SELECT n, n + # FROM work.thousand;"));
        List<String> merging = List.of("--include", "shard*.t", "--merge", "shard*.t=shards.t");
        Consumer<String> step =
                work -> report(work, launch(target.url(""), Commands.of("run", "--until", "caught-up", merging)));
        step.accept("Merging 1,000 databases of 1,000 rows each");
        source.script(
                "",
                onEachShard("ALTER TABLE shard#.t ADD w INT DEFAULT 1; UPDATE shard#.t SET v = -v WHERE id <= 100;"));
        step.accept("An ALTER and 100 updates in each");
        report("Verifying them", launch(target.url(""), Commands.of("verify", merging)));
    }

    private static String onEachShard(String statements) {
        return IntStream.range(0, 1000)
                .mapToObj(n -> statements.replace("#", String.valueOf(n)))
                .collect(joining());
    }

    private void verify() {
        begin("verified", "512m");
        unlogged(
                "CREATE TABLE t (id BIGINT UNSIGNED PRIMARY KEY, v INT, status ENUM('new','paid','sent'), flags SET('gift','express','fragile'), email VARCHAR(100), note VARCHAR(255),"
                        + " amount DECIMAL(12,2), made DATETIME(6), touched TIMESTAMP NULL, attrs JSON, qty TINYINT, weight DOUBLE);"
                        + insert(
                                3,
                                "n, n % 1000, 1 + n % 3, n % 8, CONCAT('user', n, '@example.com'), CONCAT('order note ', SHA1(n)), n / 100, TIMESTAMP'2024-01-01 00:00:00' + INTERVAL n * 1000003 MICROSECOND,"
                                        + " FROM_UNIXTIME(1700000000 + n), JSON_OBJECT('sku', CONCAT('s', n), 'size', n % 50, 'tags', JSON_ARRAY('a', 'b')), n % 100, n / 7e0"));
        run();
        report("Verifying 3 million rows of twelve columns", launch(target.url(""), List.of("verify")));
    }

    private void begin(String name, String heapSize) {
        database = name;
        heap = heapSize;
        source.execute("CREATE DATABASE " + name);
    }

    static String insert(int millions, String cells) {
        return IntStream.range(0, millions)
                .mapToObj(million ->
                        "INSERT INTO t SELECT %s FROM (SELECT %d + a.n * 1000 - 1000 + b.n AS n FROM work.thousand a STRAIGHT_JOIN work.thousand b IGNORE INDEX (PRIMARY) ORDER BY 1 LIMIT %d) numbers;"
                                .formatted(cells, million * MILLION, MILLION))
                .collect(joining());
    }

    private void unlogged(String script) {
        source.script(database, "SET sql_log_bin = 0; " + script);
    }

    private void measureAndCheck(String work) {
        measure(work);
        check("SELECT COUNT(*), SUM(id), SUM(v) FROM " + database + ".t");
    }

    private void check(String query) {
        if (!source.rows(query).equals(target.rows(query))) {
            throw new IllegalStateException("The copy differs in " + query);
        }
    }

    private void measure(String work) {
        report(work, run());
    }

    private void report(String work, Cost cost) {
        System.out.printf(
                Locale.ROOT,
                "%-62s %6.1f s  %4d MB resident, heap of %s%n",
                work,
                cost.seconds(),
                cost.megabytes(),
                heap);
    }

    private Cost run() {
        return run(target.url(""));
    }

    private Cost run(String targetUrl) {
        return launch(targetUrl, List.of("run", "--until", "caught-up"));
    }

    private Cost launch(String targetUrl, List<String> command) {
        return Cost.of(
                Commands.of(
                        Benchmarks.LAUNCHER,
                        command,
                        "--source",
                        source.url(database),
                        "--target",
                        targetUrl,
                        "--state-dir",
                        state.resolve(database)),
                Map.of("JAVA_OPTS", "-Xmx" + heap),
                state);
    }
}
