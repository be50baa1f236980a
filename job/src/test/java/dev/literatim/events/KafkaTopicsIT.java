package dev.literatim.events;

import static dev.literatim.events.Kafka.assertGives;
import static dev.literatim.events.Kafka.assertInStep;
import static dev.literatim.events.Kafka.rowsOf;
import static dev.literatim.events.Kafka.settled;
import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.Gate;
import dev.literatim.Job;
import dev.literatim.Matrix;
import dev.literatim.Rig;
import dev.literatim.Servers;
import dev.literatim.testbed.Flavor;
import dev.literatim.testbed.KafkaServer;
import dev.literatim.testbed.Server;
import dev.literatim.testbed.Sql;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What operators and brokers do to topics, while the job runs and while it is stopped. */
@Tag(Matrix.FULL)
class KafkaTopicsIT {
    private static final String TABLE =
            "CREATE TABLE t (id INT PRIMARY KEY, v VARCHAR(20)); INSERT INTO t SELECT n, n FROM " + Sql.numbers(40);
    private static final String CHANGES = "DELETE FROM t WHERE id % 2 = 0; UPDATE t SET v = CONCAT(v, '!')";

    @Test
    void aDeletedTopicStopsTheJobUntilItsTableIsCopiedAgain() {
        try (Rig rig = Kafka.rig()) {
            String topic = rig.named("@DB@.t");
            rig.sql(TABLE);
            rig.catchUp();
            List<ConsumerRecord<String, String>> consumed = settled(topic);
            Kafka.delete(topic);
            rig.sql(CHANGES);

            assertThat(rig.refusal()).contains(topic + " has been deleted", "literatim recopy " + topic);
            assertThat(Kafka.exists(topic)).isFalse();
            rig.command("recopy", "t").expect(0);
            rig.catchUp();

            assertInStep(rig, "t");
            consumed.addAll(settled(topic));
            assertGives(consumed, rowsOf(rig, "t"));
        }
    }

    @Test
    void aTopicThatWasCreatedAgainIsFilledOverAllItsPartitions() {
        try (Rig rig = Kafka.rig()) {
            String topic = rig.named("@DB@.t");
            rig.sql(TABLE + "; CREATE TABLE unwanted (v INT); CREATE TABLE dropped (v INT)");
            rig.catchUp();
            rig.sql("DROP TABLE dropped");
            rig.catchUp();
            Stream.of("@DB@.t", "@DB@.unwanted", "@DB@.dropped").map(rig::named).forEach(Kafka::delete);
            Kafka.create(topic, 5, Map.of());

            assertThat(rig.command("check").expect(1)).contains(topic + " has been deleted", "2 problems");
            assertThat(rig.refusal("--exclude", "unwanted")).contains(topic + " has been deleted");
            rig.command("recopy", "t").expect(0);
            rig.command("check", "--exclude", "unwanted").expect(0);
            rig.sql("CREATE TABLE dropped (v INT); INSERT INTO dropped VALUES (1)");
            rig.catchUp("--exclude", "unwanted");

            assertInStep(rig, "t");
            assertGives(settled(rig.named("@DB@.dropped")), List.of("1"));
            assertThat(settled(topic)).map(ConsumerRecord::partition).contains(0, 1, 2, 3, 4);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aTopicThatIsDeletedUnderTheJobStopsIt(boolean underWrites) {
        try (Rig rig = Kafka.rig()) {
            String topic = rig.named("@DB@.t");
            rig.sql(TABLE);
            Job job = rig.start();
            job.awaitSaying("up to date");
            Kafka.delete(topic);
            if (underWrites) {
                rig.sql(CHANGES);
            }

            assertThat(job.end().expect(1)).contains(topic + " has been deleted");
            assertThat(Kafka.messages(topic)).isEmpty();
            assertThat(rig.refusal()).contains(topic + " has been deleted");
            rig.command("recopy", "t").expect(0);
            rig.catchUp();
            assertInStep(rig, "t");
        }
    }

    @Test
    void theTopicOfADroppedTableMayBeDeletedUnderTheJob() {
        try (Rig rig = Kafka.rig()) {
            String topic = rig.named("@DB@.t");
            rig.sql(TABLE);
            Job job = rig.start();
            job.awaitSaying("up to date");
            rig.sql("DROP TABLE t");
            job.await("the rows are deleted", () -> Kafka.messages(topic).size() == 120);
            Kafka.delete(topic);
            rig.sql(TABLE + ";" + CHANGES);
            job.await("the new rows are in", () -> Kafka.messages(topic).size() == 100);
            job.stop().expect(0);

            assertInStep(rig, "t");
        }
    }

    @Test
    void keysStayInTheirPartitionsWhenMoreAreAdded() {
        try (Rig rig = Kafka.rig()) {
            String topic = rig.named("@DB@.t");
            rig.sql(TABLE);
            rig.catchUp();
            Kafka.grow(topic, 5);
            rig.sql(CHANGES);
            assertThat(rig.command("check").expect(0)).contains("now has 5 partitions");
            Job job = rig.start("--kafka-property", "metadata.max.age.ms=100");
            job.awaitSaying("now has 5 partitions");
            Kafka.grow(topic, 7);
            job.awaitSaying("now has 7 partitions");
            rig.sql("DELETE FROM t WHERE id < 10; UPDATE t SET v = id; ALTER TABLE t MODIFY v VARCHAR(10)");
            job.stop().expect(0);
            rig.catchUp();

            assertInStep(rig, "t");
            assertThat(settled(topic)).map(ConsumerRecord::partition).containsOnly(0, 1, 2);
        }
    }

    @Test
    void aTakeoverLeavesKeysInThePartitionsWhereItFindsThem() {
        try (Rig rig = Kafka.rig()) {
            rig.sql(TABLE);
            rig.catchUp();
            Kafka.grow(rig.named("@DB@.t"), 5);
            Kafka.delete(rig.named("literatim.@DB@.control"));
            rig.sql(CHANGES);
            rig.catchUp("--overwrite");

            assertInStep(rig, "t");
        }
    }

    @Test
    void aNewTableWhoseTopicIsRefusedCanBeLeftOutAndThenRenamed() {
        try (Rig rig = Kafka.rig()) {
            String rename = rig.named("--rename=@DB@.a_b=@DB@.u");
            rig.sql(TABLE + "; CREATE TABLE `a.b` LIKE t");
            rig.catchUp();
            rig.sql("CREATE TABLE a_b LIKE t; INSERT INTO a_b SELECT * FROM t; " + CHANGES);

            assertThat(rig.refusal()).contains("collides", "--exclude");
            assertThat(rig.refusal(rename)).contains("Give the earlier --rename");
            assertThat(Kafka.exists(rig.named("@DB@.u"))).isFalse();
            rig.catchUp("--exclude", "a_b");
            assertInStep(rig, "t");
            rig.catchUp(rename);
            assertGives(settled(rig.named("@DB@.u")), rowsOf(rig, "a_b"));
        }
    }

    @Test
    void tooFewBrokersForTheLogOfTransactionsAreRefused() {
        try (KafkaServer lone = new KafkaServer("transaction.state.log.replication.factor=3");
                Rig rig = Rig.toJson(Flavor.MYSQL84)) {
            rig.targetUrl = "kafka://" + lone.address();
            rig.sql(TABLE);

            assertThat(rig.command("check").expect(1)).contains("transaction.state.log.replication.factor=1");
            assertThat(rig.refusal()).contains("transaction.state.log.replication.factor=1");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"control", "keys", "spool"})
    void anOwnTopicFromWhichKafkaWouldRemoveRecordsIsRefused(String which) {
        try (Rig rig = Kafka.rig()) {
            String topic = rig.named("literatim.@DB@." + which);
            String right = which.equals("spool") ? "delete" : "compact";
            rig.sql(TABLE);
            Kafka.create(topic, 3, which.equals("spool") ? Map.of("cleanup.policy", "compact") : Map.of());

            assertThat(rig.command("check").expect(1)).contains(topic + " has cleanup.policy=");
            assertThat(rig.refusal()).contains("--topic " + topic + " --add-config cleanup.policy=" + right);
            Kafka.set(topic, "cleanup.policy", right);
            Job job = rig.start();
            job.awaitSaying("up to date");
            Kafka.set(topic, "cleanup.policy", "compact,delete");
            assertThat(job.end().expect(1)).contains(topic + " has cleanup.policy=compact,delete");
            assertInStep(rig, "t");
        }
    }

    @Test
    void compactionOfATopicWithoutKeysStopsTheJob() {
        try (Rig rig = Kafka.rig()) {
            String topic = rig.named("@DB@.loose");
            rig.sql("CREATE TABLE loose (v INT); INSERT INTO loose VALUES (1)");
            rig.catchUp();
            Kafka.set(topic, "cleanup.policy", "compact");
            assertThat(rig.refusal()).contains(topic + " is compacted");

            Kafka.set(topic, "cleanup.policy", "delete");
            rig.sql("TRUNCATE loose; INSERT INTO loose VALUES (2)");
            rig.catchUp();
            assertInStep(rig, "loose");

            Kafka.delete(topic);
            Kafka.create(topic, 1, Map.of("cleanup.policy", "delete"));
            rig.command("recopy", "loose").expect(0);
            rig.catchUp();
            assertThat(settled(topic)).map(Kafka::kind).containsExactly("t", "r");
        }
    }

    @Test
    void aControlTopicThatHasLostRecordsOrIsDeletedIsNotTakenForANewPipeline() {
        try (Rig rig = Kafka.rig()) {
            String control = rig.named("literatim.@DB@.control");
            rig.sql(TABLE);
            rig.catchUp();
            Kafka.set(control, "cleanup.policy", "delete");
            Kafka.expire(control);
            Kafka.set(control, "cleanup.policy", "compact");
            rig.sql(CHANGES);
            assertThat(rig.command("check").expect(1)).contains("has lost records");
            assertThat(rig.refusal("--overwrite")).contains("has lost records");

            Kafka.delete(control);
            Job job = rig.start("--overwrite");
            job.awaitSaying("up to date");
            assertInStep(rig, "t");
            Kafka.delete(control);
            rig.sql("DELETE FROM t WHERE id = 1");
            assertThat(job.end().expect(1)).contains(control, "has been deleted");
            // A heartbeat that was already on its way may reach the topic that the broker makes for it.
            assertThat(Kafka.messages(control)).allMatch(message -> "pulse".equals(message.key()));
        }
    }

    @Test
    void aSpoolThatHasLostChangesStopsTheJobUntilTheTableIsCopiedAgain() {
        try (Rig rig = Kafka.rig()) {
            String spool = rig.named("literatim.@DB@.spool");
            rig.fill(1002);
            Gate gate = new Gate(rig.proxyToSource(), "OFFSET (?!999$)");
            Job job = rig.start();
            job.await("the copy is held up", gate::reached);
            rig.sql("UPDATE t SET v = 'spooled' WHERE id = 1");
            job.await("the change is spooled", () -> !Kafka.messages(spool).isEmpty());
            Kafka.expire(spool);
            gate.open();

            assertThat(job.end().expect(1)).contains("has lost changes", rig.named("literatim recopy @DB@.t"));
            rig.command("recopy", "t").expect(0);
            rig.catchUp();
            assertInStep(rig, "t");
        }
    }

    @Test
    void withoutItsKeyListATopicThatHasLostMessagesIsToldToForget() {
        try (Rig rig = Kafka.rig()) {
            String topic = rig.named("@DB@.t");
            rig.sql(TABLE);
            rig.catchUp();
            Kafka.delete(rig.named("literatim.@DB@.keys"));
            Kafka.expire(topic);
            rig.sql("TRUNCATE t; INSERT INTO t VALUES (1, 'a')");
            assertThat(rig.catchUp()).contains("forget this table");
            assertThat(Kafka.kinds(settled(topic), "{}")).containsExactly("t", "t", "t");

            Kafka.expire(topic);
            rig.sql("TRUNCATE t");
            rig.catchUp();
            assertThat(settled(topic)).map(Kafka::kind).containsExactly("d", "tombstone");
        }
    }

    @Test
    void itsOwnTopicsDoWithoutASegmentSizeThatThePolicyRefuses() {
        try (Rig rig = new Rig(Servers.source(Flavor.MYSQL84), null, "locked")) {
            rig.targetUrl = "kafka://" + Kafka.SERVER.address();
            rig.sql(TABLE);
            rig.command("check").expect(0);
            rig.catchUp();

            assertThat(Kafka.setting("literatim.locked.control", "cleanup.policy"))
                    .isEqualTo("compact");
            assertInStep(rig, "t");
        }
    }

    @Test
    void checkNamesWhatKafkaWouldRefuseAndCreatesNothing() {
        try (Rig rig = Kafka.rig()) {
            rig.sql(TABLE + "; CREATE TABLE loose (v INT); INSERT INTO loose VALUES (1);"
                    + "CREATE TABLE big (id INT PRIMARY KEY, v LONGTEXT, w LONGTEXT); INSERT INTO big VALUES (1, REPEAT('x', 700000), REPEAT('x', 600000));"
                    + "CREATE TABLE a_b (v INT); CREATE TABLE `a.b` (v INT)");
            rig.catchUp("--include", "t");
            Kafka.delete(rig.named("literatim.@DB@.control"));
            Kafka.create(rig.named("@DB@.loose"), 1, Map.of("cleanup.policy", "compact"));
            Kafka.set(rig.named("literatim.@DB@.spool"), "retention.ms", "3600000");

            assertThat(rig.command("check", "--kafka-property", "transaction.timeout.ms=900001")
                            .expect(1))
                    .contains(
                            rig.named("@DB@.t has messages that this pipeline did not write"),
                            rig.named("@DB@.loose is compacted"),
                            rig.named("@DB@.big.v holds a value that takes its row beyond"),
                            "would collide",
                            "spool has retention.ms=3600000",
                            "transaction.timeout.ms=900000",
                            "5 problems");
            assertThat(Stream.of("@DB@.big", "literatim.@DB@.control").map(rig::named))
                    .noneMatch(Kafka::exists);
            assertThat(rig.refusal("--include", "loose")).contains("cleanup.policy=delete");
        }
    }

    private static void grant(ResourceType type, String prefix, AclOperation... rights) {
        Kafka.await(Kafka.ADMIN
                .createAcls(Stream.of(rights)
                        .map(right -> new AclBinding(
                                new ResourcePattern(type, prefix, PatternType.PREFIXED),
                                new AccessControlEntry(
                                        "User:" + KafkaServer.RESTRICTED_USER, "*", right, AclPermissionType.ALLOW)))
                        .toList())
                .all());
    }

    @Test
    void aUserWhoMayOnlyWriteTheTablesTopicsIsEnough() {
        try (Rig rig = Kafka.rig()) {
            String own = rig.named("literatim.@DB@.");
            rig.sql(TABLE);
            rig.targetUrl = "kafka://" + Kafka.SERVER.saslAddress();
            String[] sasl = {
                "--kafka-property=security.protocol=SASL_PLAINTEXT",
                "--kafka-property=sasl.mechanism=PLAIN",
                "--kafka-property=sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required username=\"%s\" password=\"%s\";"
                        .formatted(KafkaServer.RESTRICTED_USER, Server.PASSWORD)
            };
            grant(
                    ResourceType.TOPIC,
                    own,
                    AclOperation.CREATE,
                    AclOperation.READ,
                    AclOperation.WRITE,
                    AclOperation.DELETE);
            grant(ResourceType.TOPIC, rig.named("@DB@."), AclOperation.DESCRIBE);
            assertThat(rig.command("check", List.of(sasl)).expect(1))
                    .contains("transactional id", rig.named("create the topic @DB@.t"), "2 problems");
            Kafka.create(rig.named("@DB@.t"), 3, Map.of());
            grant(ResourceType.TRANSACTIONAL_ID, own, AclOperation.WRITE);
            assertThat(rig.command("check", List.of(sasl)).expect(1)).contains("lacks WRITE", "cannot read");

            grant(ResourceType.TOPIC, rig.named("@DB@."), AclOperation.WRITE);
            rig.catchUp(sasl);
            rig.sql("TRUNCATE t; INSERT INTO t VALUES (1, 'a')");
            rig.catchUp(sasl);
            assertInStep(rig, "t");
            assertThat(rig.command("check", List.of(sasl)).expect(0)).contains("DescribeConfigs");
        }
    }
}
