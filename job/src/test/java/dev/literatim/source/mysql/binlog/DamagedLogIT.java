package dev.literatim.source.mysql.binlog;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.literatim.OnlyInFull;
import dev.literatim.Rig;
import dev.literatim.Servers;
import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import dev.literatim.catalog.TableFilter;
import dev.literatim.change.Layout;
import dev.literatim.change.LoggedRows;
import dev.literatim.change.Route;
import dev.literatim.config.Endpoint;
import dev.literatim.config.Password;
import dev.literatim.ddl.Ddl;
import dev.literatim.ddl.Statement;
import dev.literatim.decode.TableDecoder;
import dev.literatim.encode.MySqlFormat;
import dev.literatim.follow.Cascading;
import dev.literatim.position.GtidSet;
import dev.literatim.query.SourceCharacterSets;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.ServerVersion;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import dev.literatim.source.mysql.server.SourceConnection;
import dev.literatim.source.mysql.server.SourcePositions;
import dev.literatim.testbed.Flavor;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.zip.CRC32;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A real server's events, with bytes changed on their way to the reader. */
class DamagedLogIT {
    private static final String TABLE = """
            CREATE TABLE t (id INT PRIMARY KEY, d DECIMAL(20,5), f DOUBLE, b BIT(9), e ENUM('a','b'), s SET('a','b'), day DATE, at DATETIME(3), ts TIMESTAMP(6) NULL, tm TIME(2),
              c CHAR(3) CHARSET latin1, x BINARY(2), v TEXT /*M! COMPRESSED */, j JSON)""";
    private static final String CHANGES = """
            /*!80020 SET binlog_transaction_compression = ON */;
            INSERT INTO t VALUES (1, -1.5, 2e30, 5, 'b', 'a,b', NOW(), NOW(), NOW(), '-1:00:00.5', 'é', 'x', REPEAT('v', 300), JSON_OBJECT('a', JSON_ARRAY(1.5, 'x', NOW()), 'b', REPEAT('y', 50)));
            /*!80020 SET binlog_transaction_compression = OFF, binlog_row_value_options = PARTIAL_JSON */;
            BEGIN; UPDATE t SET j = JSON_REPLACE(j, '$.a[1]', 'y'); SAVEPOINT s; UPDATE t SET d = 7; COMMIT;
            XA START '@DB@'; DELETE FROM t; XA END '@DB@'; XA PREPARE '@DB@'; XA COMMIT '@DB@'; CREATE VIEW last_event AS SELECT 1""";

    private final List<byte[]> events = new ArrayList<>();
    private SourceCharacterSets charsets;
    private ServerVersion version;
    private Table table;

    @ParameterizedTest
    @EnumSource(
            value = Flavor.class,
            names = {"MYSQL84", "MARIADB"})
    @Timeout(value = 5, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    @OnlyInFull("MARIADB")
    void damageIsRefusedOrHarmlessButNeverCrashesOrHangs(Flavor flavor) {
        capture(flavor);
        assertThat(read(events).lines()).hasSize(4);
        Random random = new Random(Servers.SEED);
        int refused = 0;
        for (int round = 0; round < 30_000; round++) {
            List<byte[]> damaged = new ArrayList<>(events);
            int which = random.nextInt(events.size());
            byte[] event = events.get(which).clone();
            for (int edits = 1 + random.nextInt(2); edits > 0; edits--) {
                event[random.nextInt(event.length)] =
                        (byte) (random.nextInt(4) == 0 ? -1 - random.nextInt(4) : random.nextInt(256));
            }
            damaged.set(which, signed(event));
            try {
                read(damaged);
            } catch (Refusal refusal) {
                refused++;
            }
        }
        assertThat(refused).isBetween(1000, 29_000);
    }

    @Test
    void aWrongChecksumAndAnUnknownEventAreRefused() {
        capture(Flavor.MYSQL84);
        byte[] rows = events.stream()
                .filter(event -> EventType.of(event[4] & 0xFF) == EventType.ROWS)
                .findFirst()
                .orElseThrow();
        rows[4] = 99;
        assertThatThrownBy(() -> read(events)).isInstanceOf(Refusal.class).hasMessageContaining("fails its checksum");
        signed(rows);
        assertThatThrownBy(() -> read(events)).isInstanceOf(Refusal.class).hasMessageContaining("unknown type 99");
    }

    private static byte[] signed(byte[] event) {
        CRC32 checksum = new CRC32();
        checksum.update(event, 0, event.length - 4);
        ByteBuffer.wrap(event).order(ByteOrder.LITTLE_ENDIAN).putInt(event.length - 4, (int) checksum.getValue());
        return event;
    }

    private void capture(Flavor flavor) {
        try (Rig rig = Rig.toJson(flavor)) {
            rig.sql(TABLE);
            Endpoint server = Endpoint.parse("--source", rig.sourceUrl, 0, Password.NONE);
            charsets = SourceConnection.characterSets(server);
            try (SourceConnection source = SourceConnection.open(server);
                    BinlogDump dump = new BinlogDump(server)) {
                version = source.version();
                table = Ddl.parseShown(
                        source.cells(rig.named("SHOW CREATE TABLE @DB@.t"))
                                .get(0)
                                .get(1),
                        new TableName(rig.database, "t"),
                        version,
                        charsets,
                        false);
                dump.start(SourcePositions.logged(source));
                rig.source.with(List.of("binlog_row_metadata=FULL"), () -> rig.sql(CHANGES));
                do {
                    dump.next(event -> events.add(event.rest()));
                } while (!new String(events.get(events.size() - 1), ISO_8859_1).contains("last_event"));
            }
            events.removeIf(
                    event -> Set.of(EventType.ROTATE, EventType.HEARTBEAT).contains(EventType.of(event[4] & 0xFF)));
        }
    }

    private String read(List<byte[]> log) {
        Bytes out = new Bytes();
        TransactionBuffer.Visitor decoder = new TransactionBuffer.Visitor() {
            @Override
            public void rows(TableMap map, Cascading cascading, PartialReplaces.Doubt doubt, LoggedRows rows) {
                new TableMapCheck(table, map.columns(), charsets).difference().ifPresent(difference -> {
                    throw new Refusal(difference);
                });
                Bytes segment = new Bytes();
                new TableDecoder(
                                new Layout(1, table, map.columns().list(), false, version),
                                new MySqlFormat(),
                                charsets::transcoder)
                        .decodeLogged(rows, new Route(1, 1, 0), segment);
                out.putDecimal(segment.size()).put('\n');
            }

            @Override
            public void statement(Statement statement) {}
        };
        try (PreparedTransactions prepared = new PreparedTransactions(Map.of());
                TransactionAssembler transactions = new TransactionAssembler(
                        new Interest(new TableFilter(List.of("*.*"), List.of())),
                        version,
                        charsets,
                        false,
                        GtidSet.parse(""),
                        prepared,
                        (gtid, millis, held) ->
                                Optional.ofNullable(held).ifPresent(rows -> rows.replay(gtid.toString(), decoder)),
                        TransactionAssembler.OffsetListener.IGNORED)) {
            log.forEach(event -> transactions.accept(new Cursor(event)));
        }
        return out.toString();
    }
}
