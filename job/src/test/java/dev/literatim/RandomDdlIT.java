package dev.literatim;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.config.Endpoint;
import dev.literatim.config.Password;
import dev.literatim.ddl.Ddl;
import dev.literatim.ddl.DdlException;
import dev.literatim.ddl.Session;
import dev.literatim.ddl.Statement;
import dev.literatim.schema.CharacterSets;
import dev.literatim.schema.Collation;
import dev.literatim.schema.ServerVersion;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import dev.literatim.source.mysql.server.SourceConnection;
import dev.literatim.testbed.Flavor;
import dev.literatim.testbed.Sql;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RandomDdlIT {
    private static final long STRICT_TRANS_TABLES = 1L << 21;

    @EachSource
    void afterEachStatementOurDefinitionIsTheServers(Flavor flavor) {
        RandomDdl ddl = new RandomDdl(new Random(Servers.SEED), flavor);
        try (Rig rig = Rig.toJson(flavor);
                Sql server = session(rig)) {
            Follower follower = new Follower(rig, server);
            int taken = 0;
            while (taken < 400) {
                String sql = ddl.statement();
                if (accepts(server, sql)) {
                    follower.follow(sql);
                    taken++;
                }
            }
            assertThat(follower.faults).isEmpty();
            assertThat(follower.givenUp)
                    .as("statements that send the job back to the source")
                    .hasSizeLessThan(taken / 10);
        }
    }

    @ParameterizedTest
    @CsvSource({"MYSQL57, POSTGRES", "MYSQL84, MYSQL84", "MYSQL9, POSTGRES", "MARIADB, MYSQL84", "MYSQL80, MARIADB"})
    @OnlyInFull("MARIADB")
    void theTargetFollowsWithItsRows(Flavor source, Flavor target) {
        RandomDdl ddl = new RandomDdl(new Random(Servers.SEED + 1), source);
        try (Rig rig = Rig.of(source, target);
                Sql server = session(rig)) {
            for (int round = 0; round < 8; round++) {
                List<String> history = new ArrayList<>();
                while (history.size() < 12) {
                    String sql = ddl.statement();
                    // PostgreSQL holds no zero date, which is what these are filled with.
                    if (!(target == Flavor.POSTGRES && sql.matches(".*(DATE|TIMESTAMP).*")) && accepts(server, sql)) {
                        history.add(sql);
                    }
                    accepts(server, "INSERT IGNORE INTO " + ddl.table() + " VALUES ()");
                }
                Outcome outcome = rig.command("run", "--until", "caught-up");
                assertThat(outcome.status())
                        .as("%s after %s", outcome.said(), history)
                        .isZero();
                assertThat(rig.differences()).as("after %s", history).isEmpty();
            }
        }
    }

    static Sql session(Rig rig) {
        rig.sql("CREATE TABLE parent (id INT PRIMARY KEY); INSERT INTO parent VALUES (0), (1), (8), (-7)");
        Sql server = rig.source.connect();
        server.execute(
                "USE " + rig.database + "; SET sql_mode = 'STRICT_TRANS_TABLES', explicit_defaults_for_timestamp = 1");
        return server;
    }

    static boolean accepts(Sql server, String sql) {
        try {
            server.execute(sql);
            return true;
        } catch (Sql.Failure rejected) {
            return false;
        }
    }

    /** Applies statements to definitions as the job does, but with no target. */
    private static final class Follower {
        final List<String> faults = new ArrayList<>();
        final List<String> givenUp = new ArrayList<>();
        private final Map<TableName, Table> tables = new HashMap<>();
        private final Sql server;
        private final Session session;
        private Collation database;

        Follower(Rig rig, Sql server) {
            this.server = server;
            database = Collation.named(server.value("SELECT @@collation_database"));
            CharacterSets charsets =
                    SourceConnection.characterSets(Endpoint.parse("--source", rig.sourceUrl, 0, Password.NONE));
            session = new Session(
                    ServerVersion.parse(server.value("SELECT VERSION()")),
                    charsets,
                    rig.database,
                    STRICT_TRANS_TABLES,
                    "utf8mb4",
                    "utf8mb4",
                    database,
                    null,
                    null,
                    true,
                    false);
        }

        void follow(String sql) {
            Statement statement = Ddl.parse(sql.getBytes(UTF_8), session);
            if (statement instanceof Statement.CreateTable create) {
                define(sql, create.name(), () -> create.definition().apply(database));
            } else if (statement instanceof Statement.CreateTableLike like) {
                define(sql, like.name(), () -> like.definition(tables.get(like.model())));
            } else if (statement instanceof Statement.AlterTable alter) {
                Table before = tables.remove(alter.name());
                define(
                        sql + " on " + InformationSchema.describe(before),
                        alter.newName(),
                        () -> Ddl.renamed(alter.change().apply(before, database).table(), alter.newName()));
            } else if (statement instanceof Statement.RenameTables rename) {
                rename.moves()
                        .forEach(move -> tables.put(move.to(), Ddl.renamed(tables.remove(move.from()), move.to())));
                List.copyOf(tables.values()).forEach(table -> define(sql, table.name(), () -> table));
            } else if (statement instanceof Statement.DropTables drop) {
                drop.names().forEach(tables::remove);
            } else if (statement instanceof Statement.AlterDatabase alter) {
                database = alter.collation();
            } else {
                assertThat(statement).as(sql).isInstanceOf(Statement.Truncate.class);
            }
        }

        private void define(String sql, TableName name, Supplier<Table> definition) {
            byte[] shown =
                    server.rows("SHOW CREATE TABLE " + name).get(0).get(1).getBytes(UTF_8);
            tables.put(name, Ddl.parseShown(shown, name, session.server(), session.charsets(), false));
            List<String> truth = InformationSchema.describe(server, name);
            agrees(new String(shown, UTF_8), tables.get(name), truth);
            try {
                Table table = definition.get();
                if (agrees(sql, table, truth)) {
                    tables.put(name, table);
                }
            } catch (DdlException e) {
                givenUp.add(sql + ": " + e.getMessage());
            }
        }

        private boolean agrees(String sql, Table table, List<String> truth) {
            List<String> ours = InformationSchema.describe(table);
            if (!ours.equals(truth)) {
                faults.add("%n%s%n  ours: %s%n  true: %s"
                        .formatted(sql, without(ours, truth), without(truth, ours))
                        .replaceAll("'m\\d+[^,]*,", ""));
            }
            return ours.equals(truth);
        }

        private static List<String> without(List<String> these, List<String> those) {
            return these.stream().filter(line -> !those.contains(line)).toList();
        }
    }
}
