package dev.literatim.testbed;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What {@code bin/demo} runs: a small shop is copied into PostgreSQL while customers keep ordering. */
public final class Demo {
    private static final Duration LENGTH = Duration.ofSeconds(5);
    private static final String LATEST =
            "SELECT id, customer_id, status, extras, total FROM shop.orders ORDER BY id DESC LIMIT 5";
    private static final String SHOP = """
            CREATE DATABASE shop; USE shop;
            CREATE TABLE customers (id INT UNSIGNED PRIMARY KEY, name VARCHAR(40) NOT NULL, points BIGINT UNSIGNED NOT NULL);
            CREATE TABLE orders (id BIGINT UNSIGNED AUTO_INCREMENT PRIMARY KEY, customer_id INT UNSIGNED NOT NULL,
              status ENUM('new','paid','shipped') NOT NULL, extras SET('gift','express','insured') NOT NULL,
              total DECIMAL(10,2) NOT NULL, placed TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP(3),
              FOREIGN KEY (customer_id) REFERENCES customers (id) ON DELETE CASCADE);
            INSERT INTO customers SELECT n, CONCAT('Customer ', n), 18446744073709551615 - n FROM %s;
            INSERT INTO orders (customer_id, status, extras, total) SELECT 1 + n %% 1000, 1 + n %% 3, n %% 8, n %% 9973 / 100 FROM %s;
            """.formatted(Sql.numbers(1000), Sql.numbers(100_000));

    private final Server source;

    /** Null where the shop goes to Iceberg. */
    private final @Nullable Server target;

    private final Random chance = new Random(1);

    private Demo(Server source, @Nullable Server target) {
        this.source = source;
        this.target = target;
    }

    /** Takes the launcher's path, and then {@code --keep} or nothing. */
    public static void main(String[] arguments) throws IOException {
        // A signal ends the servers under this thread, which goes on until the JVM halts.
        Thread.currentThread().setUncaughtExceptionHandler((thread, failure) -> {
            if (!shuttingDown()) {
                thread.getThreadGroup().uncaughtException(thread, failure);
            }
        });
        Flavor flavor = Flavor.MYSQL84.obstacle().isEmpty() ? Flavor.MYSQL84 : Flavor.MARIADB;
        boolean iceberg = List.of(arguments).contains("--iceberg");
        flavor.obstacle()
                .or(iceberg ? Optional::empty : Flavor.POSTGRES::obstacle)
                .ifPresent(obstacle -> {
                    System.err.println(obstacle);
                    System.exit(1);
                });
        System.out.println("Starting " + flavor + (iceberg ? "" : " and PostgreSQL")
                + ", and loading a shop with 100,000 orders.");
        Demo demo = new Demo(
                Server.start(flavor, Server.Role.SOURCE),
                iceberg ? null : Server.start(Flavor.POSTGRES, Server.Role.TARGET));
        System.exit(demo.run(arguments[0], List.of(arguments).contains("--keep")) ? 0 : 1);
    }

    /** A flag that a hook sets could come too late, since the hooks run in no order. */
    private static boolean shuttingDown() {
        try {
            Runtime.getRuntime().removeShutdownHook(Thread.currentThread());
            return false;
        } catch (IllegalStateException e) {
            return true;
        }
    }

    private boolean run(String launcher, boolean keep) throws IOException {
        source.script("", SHOP);
        Path state = Files.createTempDirectory("literatim-demo-");
        Path lake = state.resolve("lake");
        List<String> pipeline = Commands.of(
                "--source",
                source.url("shop"),
                "--state-dir",
                state,
                "--target",
                target == null ? List.of("iceberg://" + lake, "--commit-interval", "1s") : target.url(""));
        int page = Daemon.freePort();
        List<String> command =
                Commands.of(launcher, "run", pipeline, keep ? List.of("--serve", page, "--ui", "0") : List.of());
        System.out.println("\n" + String.join(" ", command).replaceAll(":[^:@/]*@", ":***@") + "\n");
        Process job = new ProcessBuilder(command).inheritIO().start();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            job.destroy();
            job.onExit().join();
            Commands.deleteTree(state);
        }));
        try (Sql shop = source.connect()) {
            Wait.until("the copy has the first orders", () -> {
                trade(shop, job, Duration.ofMillis(500));
                return !job.isAlive()
                        || (target == null
                                ? !snapshots(lake).isEmpty()
                                : !target.rows("SELECT 1 FROM shop.orders WHERE id = 100000")
                                        .isEmpty());
            });
            trade(shop, job, LENGTH);
            shop.execute("ALTER TABLE shop.orders MODIFY status ENUM('new','paid','shipped','returned') NOT NULL");
            shop.execute("DELETE FROM shop.customers WHERE id = 1000");
            shop.execute(
                    "INSERT INTO shop.orders (customer_id, status, extras, total) VALUES (1, 'returned', 'gift,insured', 19.99)");
            boolean equal = target == null
                    ? reportLake(lake, Commands.of(launcher, "verify", pipeline))
                    : report(target, job, keep);
            if (keep) {
                System.out.println("\nThe shop keeps trading. Watch it at http://127.0.0.1:" + page
                        + "/, which links to Flink's web UI. Press Ctrl-C to end.");
                trade(shop, job, Duration.ofDays(365));
            }
            return equal;
        }
    }

    private void trade(Sql shop, Process job, Duration length) {
        for (long end = System.nanoTime() + length.toNanos(); System.nanoTime() < end && job.isAlive(); ) {
            int customer = 1 + chance.nextInt(999);
            shop.execute(
                    ("BEGIN; INSERT INTO shop.orders (customer_id, status, extras, total) VALUES (%d, 'new', %d, %d / 100);"
                                    + " UPDATE shop.customers SET points = points - 1 WHERE id = %1$d; UPDATE shop.orders SET status = 'shipped' WHERE id = %d; COMMIT")
                            .formatted(
                                    customer, chance.nextInt(8), chance.nextInt(20_000), 1 + chance.nextInt(100_000)));
            Wait.pause(Duration.ofMillis(5));
        }
    }

    private static List<JsonNode> snapshots(Path lake) {
        Optional<File> newest = Stream.ofNullable(
                        lake.resolve("shop/orders/metadata").toFile().listFiles())
                .flatMap(Stream::of)
                .filter(file -> file.getName().endsWith(".metadata.json"))
                .max(Comparator.naturalOrder());
        try {
            return newest.isEmpty()
                    ? List.of()
                    : new ObjectMapper()
                            .readTree(newest.get())
                            .path("snapshots")
                            .valueStream()
                            .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static boolean reportLake(Path lake, List<String> verify) throws IOException {
        System.out.println("\nComparing every value with the source, by literatim verify.");
        boolean equal =
                new ProcessBuilder(verify).inheritIO().start().onExit().join().exitValue() == 0;
        System.out.println("\nThe snapshots of " + lake.resolve("shop/orders") + ":");
        snapshots(lake).stream()
                .map(snapshot -> snapshot.path("summary"))
                .forEach(summary -> System.out.printf(
                        "  %-9s %,8d rows in %d files, less %,d deleted, at %s%n",
                        summary.path("operation").asText(),
                        summary.path("total-records").asLong(),
                        summary.path("total-data-files").asLong(),
                        summary.path("total-position-deletes").asLong(),
                        summary.path("literatim.position").asText()));
        return equal;
    }

    private boolean report(Server target, Process job, boolean keep) {
        Wait.until(
                "the copy has the last order",
                () -> !job.isAlive() || target.rows(LATEST).equals(source.rows(LATEST)));
        if (!keep) {
            job.destroy();
            job.onExit().join();
        }
        for (Server server : List.of(source, target)) {
            System.out.println("\nThe latest orders in " + server + ":");
            server.rows(LATEST).forEach(row -> System.out.printf("  %8s %5s  %-9s %-21s %7s%n", row.toArray()));
        }
        List<String> differences = new Comparison(source, target, "shop").differences();
        System.out.println(
                differences.isEmpty()
                        ? "\nEvery value of all " + target.value("SELECT COUNT(*) FROM shop.orders")
                                + " orders is the same on both sides."
                        : "\nThe copy differs: " + differences);
        return differences.isEmpty();
    }
}
