package dev.literatim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.testbed.Flavor;
import dev.literatim.testbed.Sql;
import dev.literatim.testbed.TcpProxy;
import dev.literatim.testbed.Wait;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A backlog goes to a SQL target over more connections than one, in whole transactions. */
class BacklogIT {
    private static final int TRANSACTIONS = 400;
    private static final String SUMS =
            "SELECT SUM(balance), MAX(turn) - (SELECT COUNT(*) FROM @DB@.pad) FROM @DB@.account";

    private static void prepare(Rig rig) {
        rig.fill(6000);
        rig.sql(WritersIT.TABLES
                + "CREATE TABLE pad (id INT PRIMARY KEY, a TEXT, b TEXT); CREATE TABLE account (id INT PRIMARY KEY, balance INT, turn INT); INSERT account SELECT n, 0, 0 FROM "
                + Sql.numbers(200));
        rig.catchUp();
    }

    /** Each transaction leaves both {@link #SUMS} at 0. */
    private static void log(Rig rig) {
        Random random = new Random(Servers.SEED);
        StringBuilder script = new StringBuilder();
        for (int turn = 1; turn <= TRANSACTIONS; turn++) {
            script.append(WritersIT.change(random)
                            .replace("UPDATE t SET id", "UPDATE IGNORE t SET id")
                            .replace("INSERT INTO child", "INSERT IGNORE INTO child")
                            .replace("; COMMIT", ";"))
                    .append(
                            "UPDATE account SET balance = balance + 7, turn = %1$d WHERE id = %2$d; UPDATE account SET balance = balance - 7 WHERE id = %3$d; INSERT pad VALUES (%1$d, REPEAT('a', 40000), REPEAT('b', 40000)); COMMIT;\n"
                                    .formatted(turn, 1 + random.nextInt(200), 1 + random.nextInt(200)));
        }
        rig.sql(script.toString());
    }

    /** Gives the connections that have recorded a position. The action is told of each time. */
    private static Set<TcpProxy.Link> watchCommits(TcpProxy proxy, Consumer<TcpProxy.Link> action) {
        Set<TcpProxy.Link> links = ConcurrentHashMap.newKeySet();
        proxy.intercept((request, link) -> {
            if (request.contains("SET position = ")) {
                links.add(link);
                action.accept(link);
            }
            return request;
        });
        return links;
    }

    @EachSqlTarget
    void aReaderSeesOnlyWholeTransactionsInTheirOrder(Flavor target) {
        try (Rig rig = Rig.into(target)) {
            prepare(rig);
            log(rig);
            List<String> seen = new CopyOnWriteArrayList<>();
            Set<TcpProxy.Link> links = watchCommits(rig.proxyToTarget(), link -> seen.addAll(rig.copy(SUMS)));

            assertThat(rig.catchUp()).doesNotContain("Trying again");

            assertThat(links).hasSize(3);
            assertThat(seen).hasSizeGreaterThan(5).containsOnly("0,0");
            rig.assertEqual();
        }
    }

    @Tag(Matrix.FULL)
    @EachSqlTarget
    void eachChangeArrivesOnceWhateverBecomesOfAGroup(Flavor target) {
        try (Rig rig = Rig.into(target)) {
            prepare(rig);
            log(rig);
            TcpProxy proxy = rig.proxyToTarget();
            AtomicInteger commits = new AtomicInteger();
            watchCommits(proxy, link -> {
                if (commits.incrementAndGet() == 3) {
                    link.loseAnswer(rig::kill);
                }
            });
            assertThat(rig.launch().end().status()).isEqualTo(128 + 9);
            assertThat(rig.copy(SUMS)).containsExactly("0,0");

            // One connection is lost before its commit, and the writer's own goes on in its place.
            commits.set(0);
            Set<TcpProxy.Link> links = watchCommits(proxy, link -> {
                if (commits.incrementAndGet() == 2) {
                    link.loseAnswer(() -> {});
                }
            });
            assertThat(rig.catchUp()).doesNotContain("Trying again");
            assertThat(links).hasSize(3);
            rig.assertEqual();
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void aTriggerSeesEveryEarlierTransaction() {
        try (Rig rig = Rig.into(Flavor.POSTGRES)) {
            prepare(rig);
            rig.inTarget(
                    "CREATE TABLE @DB@.seen (id int, earlier bigint); GRANT ALL ON @DB@.seen TO PUBLIC",
                    "CREATE FUNCTION @DB@.see() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN INSERT INTO @DB@.seen SELECT NEW.id, count(*) FROM @DB@.pad WHERE id < NEW.id; RETURN NULL; END'",
                    "CREATE TRIGGER see AFTER INSERT ON @DB@.pad FOR EACH ROW EXECUTE FUNCTION @DB@.see()");
            log(rig);
            rig.catchUp();
            assertThat(rig.copy("SELECT COUNT(*), MAX(id - earlier) FROM @DB@.seen"))
                    .containsExactly(TRANSACTIONS + ",1");
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void oneConnectionDoesItAllIfTheTargetHasNoOther() {
        try (Rig rig = Rig.into(Flavor.POSTGRES)) {
            prepare(rig);
            Set<TcpProxy.Link> links = watchCommits(rig.proxyToTarget(), link -> {});
            Job job = rig.start();
            // Each decoder connects once, for its first rows.
            for (String turn : List.of("-1", "-2", "-3", "-4", "-5", "-6")) {
                rig.sql("UPDATE account SET turn = " + turn + " WHERE id = 1");
                Wait.until(
                        "it follows the log",
                        () -> rig.copy("SELECT MIN(turn) FROM @DB@.account").equals(List.of(turn)));
            }
            try {
                try (Sql blocker = rig.target.connect()) {
                    rig.target.execute("ALTER ROLE copier CONNECTION LIMIT 1");
                    blocker.execute(rig.named("BEGIN; LOCK TABLE @DB@.pad"));
                    log(rig);
                }
                Wait.until(
                        "it has caught up",
                        () -> job.said().contains("Trying again")
                                || rig.copy("SELECT COUNT(*) FROM @DB@.pad")
                                        .equals(List.of(String.valueOf(TRANSACTIONS))));
            } finally {
                rig.target.execute("ALTER ROLE copier CONNECTION LIMIT -1");
            }
            assertThat(job.said()).doesNotContain("Trying again");
            assertThat(links).hasSize(1);
            rig.assertEqual();
        }
    }
}
