package dev.literatim;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.literatim.cli.RunThread;
import dev.literatim.testbed.Commands;
import dev.literatim.testbed.Comparison;
import dev.literatim.testbed.Flavor;
import dev.literatim.testbed.Server;
import dev.literatim.testbed.Sql;
import dev.literatim.testbed.TcpProxy;
import dev.literatim.testbed.Wait;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** One pipeline from a new database, driven as a user would. In SQL, {@code @DB@} stands for the database. */
public final class Rig implements AutoCloseable {
    private static final AtomicInteger NUMBERS = new AtomicInteger();

    public final String database;
    public final Path folder;
    public Server source;
    public Server target;
    public String sourceUrl;
    public String targetUrl;
    public String javaOptions = "";
    private final List<Process> jobs = new CopyOnWriteArrayList<>();
    private final List<TcpProxy> proxies = new ArrayList<>();

    /** Without a target, the pipeline writes JSON into {@link #output()}. */
    public Rig(Server source, Server target) {
        this(source, target, "db%04d".formatted(NUMBERS.incrementAndGet()));
    }

    public Rig(Server source, Server target, String database) {
        this.database = database;
        this.source = source;
        this.target = target;
        folder = Path.of(Commands.run(List.of("mktemp", "-d")).strip());
        sourceUrl = source.url(database);
        targetUrl = target == null ? output().toUri().toString() : target.url("");
        // To find a position, the server reads its file from the start.
        source.execute("FLUSH BINARY LOGS", "CREATE DATABASE " + database);
    }

    public static Rig of(Flavor source, Flavor target) {
        return new Rig(Servers.source(source), Servers.target(target));
    }

    public static Rig into(Flavor target) {
        return of(Servers.CHOSEN_SOURCE.orElse(Flavor.MYSQL84), target);
    }

    public static Rig toJson(Flavor source) {
        return new Rig(Servers.source(source), null);
    }

    public static Rig toJson(Server source) {
        return new Rig(source, null);
    }

    public String named(String text) {
        return text.replace("@DB@", database);
    }

    public void sql(String script) {
        source.script(database, named(script));
    }

    public void inTarget(String... statements) {
        target.execute(Arrays.stream(statements).map(this::named).toArray(String[]::new));
    }

    /** The target's answer, with commas between cells. */
    public List<String> copy(String query) {
        return target.rows(named(query)).stream()
                .map(row -> String.join(",", row))
                .toList();
    }

    /** Makes the table {@code t}, with so many rows. */
    public void fill(int rows) {
        sql(
                "CREATE TABLE t (id INT PRIMARY KEY, v VARCHAR(200)); INSERT INTO t SELECT n, REPEAT(LPAD(n, 8, '-'), 12) FROM "
                        + Sql.numbers(rows));
    }

    public TcpProxy proxyToSource() {
        TcpProxy proxy = new TcpProxy(source);
        proxies.add(proxy);
        sourceUrl = source.url(proxy.port(), database);
        return proxy;
    }

    public TcpProxy proxyToTarget() {
        TcpProxy proxy = new TcpProxy(target);
        proxies.add(proxy);
        targetUrl = target.url(proxy.port(), "");
        return proxy;
    }

    public Path stateFolder() {
        return folder.resolve("state");
    }

    public Path output() {
        return folder.resolve("output");
    }

    public List<String> arguments(String command, Object... options) {
        return Commands.of(
                command,
                "--source",
                sourceUrl,
                "--target",
                targetUrl,
                "--name",
                database,
                "--state-dir",
                stateFolder(),
                Commands.of(options).stream().map(this::named).toList());
    }

    public Outcome command(String command, Object... options) {
        return Outcome.of(arguments(command, options));
    }

    public String catchUp(String... options) {
        return command("run", "--until", "caught-up", List.of(options)).expect(0);
    }

    public String refusal(String... options) {
        return command("run", "--until", "caught-up", List.of(options)).expect(1);
    }

    /** Starts {@code literatim run} beside the test, in its JVM. */
    public Job start(String... options) {
        return begin((said, printed) -> new RunThread(arguments("run", List.of(options)), said, printed));
    }

    /** Starts {@code literatim status} with options that keep it running, in the test's JVM. */
    public Job startStatus(String... options) {
        return begin((said, printed) -> new RunThread(arguments("status", List.of(options)), said, printed));
    }

    /** Starts {@code bin/literatim run} as a process of its own, which can be killed. */
    public Job launch(String... options) {
        return begin((said, printed) -> {
            ProcessBuilder builder = new ProcessBuilder(
                            Commands.of(System.getProperty("literatim.launcher"), arguments("run", List.of(options))))
                    .redirectError(said.toFile())
                    .redirectOutput(printed.toFile());
            builder.environment()
                    .put("JAVA_OPTS", "-XX:TieredStopAtLevel=1 -Djava.io.tmpdir=" + folder + " " + javaOptions);
            return builder.start();
        });
    }

    private interface Starter {
        Process start(Path said, Path printed) throws IOException;
    }

    private Job begin(Starter starter) {
        Path said = folder.resolve("said-" + jobs.size());
        Path printed = folder.resolve("printed-" + jobs.size());
        try {
            Process process = starter.start(said, printed);
            jobs.add(process);
            return new Job(process, said, printed);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** As {@code kill -9}. */
    public void kill() {
        jobs.forEach(job -> job.destroyForcibly().onExit().join());
    }

    public void loseCheckpoints() {
        Commands.deleteTree(stateFolder().resolve("checkpoints"));
    }

    /** Whether the state folder or the output has this text anywhere. */
    public boolean hasStored(String text) {
        try (Stream<Path> files = Files.walk(folder)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                if (new String(Files.readAllBytes(file), StandardCharsets.ISO_8859_1).contains(text)) {
                    return true;
                }
            }
            return false;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public List<String> differences() {
        return new Comparison(source, target, database).differences();
    }

    public void assertEqual() {
        assertThat(differences()).isEmpty();
    }

    public void catchUpAndCompare(String... options) {
        catchUp(options);
        assertEqual();
    }

    /** The published events, in the order of their files. */
    public List<JsonNode> events() {
        return lines().stream().map(Rig::json).toList();
    }

    /** The same, as they were written. */
    public List<String> lines() {
        File[] files = output().toFile().listFiles(file -> file.getName().endsWith(".jsonl"));
        return Stream.ofNullable(files)
                .flatMap(Arrays::stream)
                .sorted()
                .flatMap(file -> Commands.read(file.toPath()).lines())
                .toList();
    }

    public static JsonNode json(String line) {
        try {
            return Job.JSON.readTree(line);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        jobs.stream().filter(job -> !(job instanceof RunThread)).forEach(Process::destroyForcibly);
        // A job that a proxy holds could not stop.
        proxies.forEach(TcpProxy::close);
        jobs.forEach(Process::destroy);
        Wait.until("the jobs have ended", () -> jobs.stream().noneMatch(Process::isAlive));
        Commands.deleteTree(folder);
    }
}
