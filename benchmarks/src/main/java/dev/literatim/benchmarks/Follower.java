package dev.literatim.benchmarks;

import dev.literatim.testbed.Commands;
import dev.literatim.testbed.Daemon;
import dev.literatim.testbed.Server;
import dev.literatim.testbed.Wait;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;

/** A program that copies a database into a folder of JSON, and follows its binlog. */
interface Follower extends AutoCloseable {
    /** The runs are too short to gain from the optimizing compiler. */
    String QUICK_START = "-XX:TieredStopAtLevel=1";

    /** Returns once all that the source holds has been written, or with the program's words if it stops first. */
    Optional<String> catchUp();

    Path output();

    Spelling spelling();

    @Override
    default void close() {}

    record Literatim(Server source, String database, Path output) implements Follower {
        @Override
        public Optional<String> catchUp() {
            try (Daemon run = new Daemon(
                    Commands.of(
                            Benchmarks.LAUNCHER,
                            "run",
                            "--source",
                            source.url(database),
                            "--target",
                            output.toUri(),
                            "--state-dir",
                            output + "-state",
                            "--json-as-text",
                            "--until",
                            "caught-up"),
                    Map.of("JAVA_OPTS", QUICK_START),
                    Path.of(output + "-said"))) {
                Wait.until("Literatim ends", () -> !run.process().isAlive());
                return run.process().exitValue() == 0
                        ? Optional.empty()
                        : run.said().lines().reduce((earlier, later) -> later);
            }
        }

        @Override
        public Spelling spelling() {
            return Spelling.LITERATIM;
        }
    }
}
