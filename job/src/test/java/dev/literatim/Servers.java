package dev.literatim;

import static org.assertj.core.api.Assertions.fail;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.literatim.testbed.Commands;
import dev.literatim.testbed.Flavor;
import dev.literatim.testbed.Packages;
import dev.literatim.testbed.Server;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** The servers that tests share, each started on first use. A test that harms a server starts one of its own. */
public final class Servers {

    public static final long SEED = Long.getLong("literatim.seed", 1);

    public static final boolean WITHOUT_GTIDS = Boolean.getBoolean("literatim.withoutGtids");

    /** The only source of the SQL cases, and that of the tests which name none. */
    static final Optional<Flavor> CHOSEN_SOURCE = Optional.ofNullable(System.getProperty("literatim.source"))
            .map(name -> Flavor.valueOf(name.toUpperCase(Locale.ROOT)));

    public static final Path PROJECT =
            Path.of(System.getProperty("literatim.launcher")).getParent().getParent();

    // Tests kill processes and never the machine, so nothing has to reach the disk. Spinning only takes a core from a
    // job.
    private static final List<String> QUICK_POSTGRES = List.of("--fsync=off", "--full_page_writes=off");
    private static final List<String> QUICK_MYSQL = List.of(
            "--innodb-flush-method=nosync",
            "--innodb-doublewrite=0",
            "--innodb-sync-spin-loops=0",
            "--loose-innodb-log-writer-threads=OFF");

    /** What MySQL has by default. */
    private static final List<String> NO_GTIDS =
            List.of("--loose-gtid-mode=OFF", "--loose-enforce-gtid-consistency=OFF");

    private static final Map<List<Object>, Server> STARTED = new HashMap<>();

    private Servers() {}

    public static Server source(Flavor flavor) {
        return STARTED.computeIfAbsent(
                List.of(flavor, Server.Role.SOURCE),
                unused -> WITHOUT_GTIDS ? withoutGtids(flavor) : own(flavor, Server.Role.SOURCE));
    }

    public static Server target(Flavor flavor) {
        return STARTED.computeIfAbsent(List.of(flavor, Server.Role.TARGET), unused -> own(flavor, Server.Role.TARGET));
    }

    /** A source of the test's own. */
    public static Server withoutGtids(Flavor flavor) {
        return own(flavor, Server.Role.SOURCE, NO_GTIDS.toArray(String[]::new));
    }

    public static Server own(Flavor flavor, Server.Role role, String... options) {
        flavor.obstacle().ifPresent(Servers::lacking);
        return Server.start(
                flavor,
                role,
                Commands.of(flavor == Flavor.POSTGRES ? QUICK_POSTGRES : QUICK_MYSQL, List.of(options))
                        .toArray(String[]::new));
    }

    /** Skips the test if a program could not be installed, or fails it where every server is required. */
    public static <T> T require(Optional<T> installed, String remedy) {
        if (installed.isEmpty()) {
            lacking(remedy);
        }
        return installed.orElseThrow();
    }

    private static void lacking(String remedy) {
        assumeTrue(Boolean.getBoolean("literatim.everyServer"), remedy);
        fail(remedy);
    }

    public static Path fromConda(String name, String packages) {
        return require(Packages.conda(name, packages), "To have " + name + ", put micromamba or conda on the PATH.");
    }
}
