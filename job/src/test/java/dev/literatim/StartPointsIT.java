package dev.literatim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.position.BinlogOffset;
import dev.literatim.testbed.Commands;
import dev.literatim.testbed.Flavor;
import dev.literatim.testbed.Server;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The forms of {@code --from} that are looked up in the binlog. */
class StartPointsIT {
    private static List<String> idsFrom(Rig rig, String from) {
        Commands.deleteTree(rig.output());
        Commands.deleteTree(rig.stateFolder());
        rig.catchUp("--mode", "stream-only", "--from", from);
        return rig.events().stream()
                .filter(event -> event.hasNonNull("after"))
                .map(event -> event.get("op").asText() + event.at("/after/id"))
                .toList();
    }

    private static String end(Server source) {
        List<List<String>> files = source.rows("SHOW BINARY LOGS");
        return String.join(":", files.get(files.size() - 1).subList(0, 2));
    }

    @ParameterizedTest
    @CsvSource({"MYSQL84, true", "MYSQL57, false", "MYSQL80, false", "MARIADB, true"})
    @OnlyInFull("MARIADB")
    void startsAtAnOffsetATimeOrTheEarliest(Flavor flavor, boolean gtids) {
        try (Server source = gtids ? Servers.own(flavor, Server.Role.SOURCE) : Servers.withoutGtids(flavor);
                Rig rig = Rig.toJson(source)) {
            rig.sql(
                    "CREATE TABLE IF NOT EXISTS t (id INT PRIMARY KEY); ALTER TABLE t ADD n INT; INSERT INTO t (id) VALUES (1)");
            String offset = end(source);
            rig.sql("INSERT INTO t (id) VALUES (2); DO SLEEP(1.1)");
            String time = Instant.ofEpochSecond(Instant.now().getEpochSecond()).toString();
            rig.sql("INSERT INTO t (id) VALUES (3); FLUSH BINARY LOGS; INSERT INTO t (id) VALUES (4)");

            BinlogOffset place = BinlogOffset.parse(offset);
            Map.of(
                            place.file() + ":" + (place.offset() + 30),
                            "Give " + offset + " to start before it",
                            "binlog.000099:4",
                            "is not in the source's binlog",
                            "2001-01-01T00:00:00Z",
                            "is before the source's binlog",
                            "2999-01-01T00:00:00Z",
                            "is in the future")
                    .forEach((from, words) -> assertThat(rig.refusal("--mode", "stream-only", "--from", from))
                            .contains(words));

            assertThat(idsFrom(rig, end(source))).isEmpty();
            assertThat(idsFrom(rig, "earliest")).containsExactly("c1", "c2", "c3", "c4");
            assertThat(idsFrom(rig, offset)).containsExactly("c2", "c3", "c4");
            assertThat(idsFrom(rig, time)).containsExactly("c3", "c4");
            assertThat(BinlogOffset.isOne(rig.events().get(0).at("/source/gtid").asText()))
                    .isEqualTo(!gtids);
        }
    }

    @Test
    void startsAmongAFilesHeadersFromBeforeTheSourceHadGtids() {
        try (Server source = Servers.withoutGtids(Flavor.MYSQL57);
                Rig rig = Rig.toJson(source)) {
            rig.sql("CREATE TABLE t (id INT PRIMARY KEY); FLUSH BINARY LOGS");
            String file = BinlogOffset.parse(end(source)).file();
            String header =
                    source.rows("SHOW BINLOG EVENTS IN '" + file + "'").get(1).get(1);
            rig.sql("INSERT INTO t VALUES (1); SET GLOBAL enforce_gtid_consistency = ON");
            List.of("OFF_PERMISSIVE", "ON_PERMISSIVE", "ON")
                    .forEach(mode -> source.execute("SET GLOBAL gtid_mode = " + mode));
            rig.sql("INSERT INTO t VALUES (2)");

            assertThat(idsFrom(rig, file + ":" + header)).containsExactly("c1", "c2");
        }
    }
}
