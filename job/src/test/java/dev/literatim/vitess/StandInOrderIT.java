package dev.literatim.vitess;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import binlogdata.Binlogdata;
import dev.literatim.Rig;
import dev.literatim.testbed.Flavor;
import io.grpc.Grpc;
import io.grpc.InsecureChannelCredentials;
import io.grpc.ManagedChannel;
import io.vitess.proto.Vtgate;
import io.vitess.proto.grpc.VitessGrpc;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Holds the stand-in to the order of events that Vitess's makers have published: in "Building Data Pipelines With
 * Vitess" (their blog, 2024-07-29), and in the expectations of their TestVStreamCopyResume.
 */
class StandInOrderIT {
    /** Reads so many events, a word each, by shard. A logged event has a mark, and a VGTID its shard's last keys. */
    private static Map<String, String> transcript(
            StandInVitess vitess, int count, Binlogdata.ShardGtid.Builder... from) {
        vitess.admits = header -> true;
        Vtgate.VStreamRequest.Builder request = Vtgate.VStreamRequest.newBuilder();
        request.getFilterBuilder().addRulesBuilder().setMatch("/^t$");
        request.getFlagsBuilder().setHeartbeatInterval(60);
        Stream.of(from).forEach(request.getVgtidBuilder()::addShardGtids);
        ManagedChannel channel = Grpc.newChannelBuilder(
                        "dns:///127.0.0.1:" + vitess.port(), InsecureChannelCredentials.create())
                .build();
        try {
            Iterator<Vtgate.VStreamResponse> responses = VitessGrpc.newBlockingStub(channel)
                    .withDeadlineAfter(1, TimeUnit.MINUTES)
                    .vStream(request.build());
            List<Binlogdata.VEvent> events = new ArrayList<>();
            while (events.size() < count) {
                responses.next().getEventsList().stream()
                        .filter(event -> event.getTypeValue() != StandInTablet.ROWS_QUERY)
                        .forEach(events::add);
            }
            return events.stream()
                    .collect(Collectors.groupingBy(
                            Binlogdata.VEvent::getShard, Collectors.mapping(StandInOrderIT::word, joining(" "))));
        } finally {
            channel.shutdownNow();
        }
    }

    private static String word(Binlogdata.VEvent event) {
        return event.getType()
                + (event.getTimestamp() == 0 ? "" : "*")
                + event.getVgtid().getShardGtidsList().stream()
                        .filter(shard -> shard.getShard().equals(event.getShard()))
                        .flatMap(shard -> shard.getTablePKsList().stream())
                        .map(table ->
                                "(" + table.getLastpk().getRows(0).getValues().toStringUtf8() + ")")
                        .collect(joining());
    }

    @Test
    void aFirstCopyAndThenTheLog() {
        try (Rig rig = Rig.into(Flavor.POSTGRES);
                StandInVitess vitess = StandInVitess.of(rig, 2)) {
            vitess.shard(0).prepare("CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (1), (5)");
            vitess.shard(1).prepare("CREATE TABLE t (id INT PRIMARY KEY)");
            AtomicInteger batches = new AtomicInteger();
            vitess.interrupts = table -> {
                if (batches.incrementAndGet() == 3) {
                    vitess.shard(0).change("INSERT INTO t VALUES (7)");
                    vitess.shard(0).change("INSERT INTO t VALUES (8)");
                }
                return false;
            };

            assertThat(transcript(
                            vitess,
                            28,
                            Binlogdata.ShardGtid.newBuilder().setShard("-80"),
                            Binlogdata.ShardGtid.newBuilder().setShard("80-")))
                    .isEqualTo(Map.of(
                            "-80",
                                    "BEGIN FIELD VGTID ROW ROW VGTID(5) COMMIT BEGIN VGTID COMMIT COPY_COMPLETED BEGIN* FIELD* ROW* VGTID COMMIT* BEGIN* ROW* VGTID COMMIT*",
                            "80-", "BEGIN FIELD VGTID BEGIN VGTID COMMIT COPY_COMPLETED",
                            "", "COPY_COMPLETED"));
        }
    }

    @Test
    void aResumedCopyCatchesUpFirstAndSendsANewRowTwice() {
        try (Rig rig = Rig.into(Flavor.POSTGRES);
                StandInVitess vitess = StandInVitess.of(rig, 1)) {
            StandInShard shard = vitess.shard(0);
            shard.prepare(
                    "CREATE TABLE t (id INT PRIMARY KEY); CREATE TABLE u (id INT PRIMARY KEY); INSERT INTO t VALUES (1), (4), (5)");
            shard.change("INSERT INTO t VALUES (9)");
            shard.change("INSERT INTO u VALUES (1)");
            Binlogdata.ShardGtid.Builder from =
                    Binlogdata.ShardGtid.newBuilder().setShard("-").setGtid("MySQL56/" + shard.gtids(0));
            from.addTablePKsBuilder()
                    .setTableName("t")
                    .getLastpkBuilder()
                    .addAllFields(shard.keyFields("t"))
                    .addRows(StandInShard.row(List.of("4".getBytes(UTF_8))));

            assertThat(transcript(vitess, 19, from))
                    .containsEntry(
                            "-",
                            "BEGIN* FIELD* ROW* VGTID(4) COMMIT* BEGIN* VGTID(4) COMMIT* BEGIN FIELD ROW ROW VGTID(9) COMMIT BEGIN VGTID COMMIT COPY_COMPLETED");
        }
    }
}
