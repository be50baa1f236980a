package dev.literatim.events;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.literatim.Rig;
import dev.literatim.Servers;
import dev.literatim.Writers;
import dev.literatim.testbed.Flavor;
import dev.literatim.testbed.KafkaServer;
import dev.literatim.testbed.Wait;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.StringDeserializer;

/** The broker that the tests share, with what its operator and its consumers do. */
public final class Kafka {
    static final KafkaServer SERVER = new KafkaServer();
    static final Admin ADMIN = Admin.create(Map.of("bootstrap.servers", SERVER.address()));

    private Kafka() {}

    public static Rig rig() {
        Rig rig = Rig.toJson(Flavor.MYSQL84);
        rig.targetUrl = "kafka://" + SERVER.address();
        return rig;
    }

    /** They replace, delete and move rows of {@code t}, and run one more statement, each for an id below the bound. */
    static Writers writers(Rig rig, int count, int bound, String more) {
        List<String> statements = List.of(
                "REPLACE INTO t VALUES (%d, UUID_SHORT())",
                "DELETE FROM t WHERE id = %d", "UPDATE IGNORE t SET id = id + 1 WHERE id = %d", more);
        return new Writers(
                rig,
                count,
                Servers.SEED,
                random -> statements.get(random.nextInt(statements.size())).formatted(random.nextInt(bound)));
    }

    static <T> T await(KafkaFuture<T> answer) {
        try {
            return answer.get();
        } catch (ExecutionException | InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    public static Set<String> topics() {
        return await(ADMIN.listTopics().names());
    }

    static boolean exists(String topic) {
        return topics().contains(topic);
    }

    static List<TopicPartition> partitions(String topic) {
        return await(ADMIN.describeTopics(List.of(topic)).allTopicNames()).get(topic).partitions().stream()
                .map(one -> new TopicPartition(topic, one.partition()))
                .toList();
    }

    static void create(String topic, int partitions, Map<String, String> settings) {
        await(ADMIN.createTopics(List.of(new NewTopic(topic, partitions, (short) 1).configs(settings)))
                .all());
        Wait.until(topic + " shows", () -> exists(topic));
    }

    static void delete(String topic) {
        await(ADMIN.deleteTopics(List.of(topic)).all());
    }

    static void grow(String topic, int partitions) {
        await(ADMIN.createPartitions(Map.of(topic, NewPartitions.increaseTo(partitions)))
                .all());
        Wait.until("the partitions show", () -> partitions(topic).size() == partitions);
    }

    static String setting(String topic, String name) {
        ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
        return await(ADMIN.describeConfigs(List.of(resource)).all())
                .get(resource)
                .get(name)
                .value();
    }

    static void set(String topic, String name, String value) {
        await(ADMIN.incrementalAlterConfigs(Map.of(
                        new ConfigResource(ConfigResource.Type.TOPIC, topic),
                        List.of(new AlterConfigOp(new ConfigEntry(name, value), AlterConfigOp.OpType.SET))))
                .all());
        Wait.until("the setting shows", () -> setting(topic, name).equals(value));
    }

    private static Map<TopicPartition, Long> ends(String topic, IsolationLevel level) {
        Map<TopicPartition, Long> ends = new HashMap<>();
        await(ADMIN.listOffsets(
                                partitions(topic).stream()
                                        .collect(Collectors.toMap(one -> one, one -> OffsetSpec.latest())),
                                new ListOffsetsOptions(level))
                        .all())
                .forEach((partition, end) -> ends.put(partition, end.offset()));
        return ends;
    }

    /** The sum of the offsets up to which each partition's transactions are decided. */
    static long committedEnd(String topic) {
        return ends(topic, IsolationLevel.READ_COMMITTED).values().stream()
                .mapToLong(end -> end)
                .sum();
    }

    /** Removes every message, as retention does in time. */
    static void expire(String topic) {
        settled(topic);
        ends(topic, IsolationLevel.READ_UNCOMMITTED)
                .forEach((partition, end) ->
                        await(ADMIN.deleteRecords(Map.of(partition, RecordsToDelete.beforeOffset(end)))
                                .all()));
    }

    /** All that is committed so far, in order within each partition. */
    static List<ConsumerRecord<String, String>> messages(String topic) {
        return exists(topic) ? read(topic, new StringDeserializer(), IsolationLevel.READ_COMMITTED) : List.of();
    }

    /** As {@link #messages}, once every transaction so far is decided: a commit shows a moment after the job ends. */
    public static List<ConsumerRecord<String, String>> settled(String topic) {
        return settled(topic, new StringDeserializer());
    }

    static <T> List<ConsumerRecord<T, T>> settled(String topic, Deserializer<T> form) {
        return read(topic, form, IsolationLevel.READ_UNCOMMITTED);
    }

    private static <T> List<ConsumerRecord<T, T>> read(String topic, Deserializer<T> form, IsolationLevel until) {
        try (KafkaConsumer<T, T> consumer = new KafkaConsumer<>(
                Map.of(
                        "bootstrap.servers",
                        SERVER.address(),
                        "isolation.level",
                        "read_committed",
                        "auto.offset.reset",
                        "earliest",
                        "allow.auto.create.topics",
                        false,
                        "enable.metrics.push",
                        false,
                        "fetch.max.wait.ms",
                        20),
                form,
                form)) {
            Map<TopicPartition, Long> ends = ends(topic, until);
            consumer.assign(ends.keySet());
            List<ConsumerRecord<T, T>> messages = new ArrayList<>();
            while (ends.entrySet().stream().anyMatch(end -> consumer.position(end.getKey()) < end.getValue())) {
                consumer.poll(Duration.ofMillis(50)).forEach(messages::add);
            }
            return messages;
        }
    }

    /** One of r, c, u, d, t and tombstone, in any format. Maxwell and Canal have c for r. */
    static String kind(ConsumerRecord<String, String> message) {
        if (message.value() == null) {
            return "tombstone";
        }
        JsonNode event = Rig.json(message.value());
        return event.has("op")
                ? event.get("op").asText()
                : event.get("type")
                        .asText()
                        .toLowerCase(Locale.ROOT)
                        .replace("insert", "c")
                        .substring(0, 1);
    }

    static List<String> kinds(List<ConsumerRecord<String, String>> messages, String key) {
        return messages.stream()
                .filter(message -> key.equals(message.key()))
                .map(Kafka::kind)
                .toList();
    }

    /** The row that an event adds, or that a delete takes away. */
    static JsonNode row(ConsumerRecord<String, String> message) {
        JsonNode event = Rig.json(message.value());
        JsonNode row = event.has("op") ? event.get(kind(message).equals("d") ? "before" : "after") : event.get("data");
        return row.isArray() ? row.get(0) : row;
    }

    /**
     * The column {@code v} of the rows that a consumer holds after these messages. It keeps the last message of each
     * key, counts rows without one, and knows no "forget" event.
     */
    static List<String> held(List<ConsumerRecord<String, String>> messages) {
        Map<String, String> keyed = new HashMap<>();
        List<String> rows = new ArrayList<>();
        for (ConsumerRecord<String, String> message : messages) {
            if (message.value() == null) {
                keyed.remove(message.key());
            } else if (message.key() == null) {
                JsonNode event = Rig.json(message.value());
                String v = row(message).get("v").asText();
                if (kind(message).equals("u")) {
                    String old = (event.has("op") ? event.get("before") : event.get("old"))
                            .findValue("v")
                            .asText();
                    assertThat(rows.remove(old)).as("it holds " + old).isTrue();
                }
                assertThat(kind(message).equals("d") ? rows.remove(v) : rows.add(v))
                        .as("it holds " + v)
                        .isTrue();
            } else if (!message.key().equals("{}")) {
                keyed.put(message.key(), row(message).path("v").asText());
            }
        }
        rows.addAll(keyed.values());
        return rows;
    }

    /** The table's rows must come out whichever partition a consumer reads first. */
    static void assertGives(List<ConsumerRecord<String, String>> messages, List<String> rows) {
        Comparator<ConsumerRecord<String, String>> byPartition = Comparator.comparing(ConsumerRecord::partition);
        for (var order : List.of(byPartition, byPartition.reversed())) {
            assertThat(held(messages.stream().sorted(order).toList()).stream()
                            .sorted()
                            .toList())
                    .isEqualTo(rows.stream().sorted().toList());
        }
    }

    static List<String> rowsOf(Rig rig, String table) {
        return rig.source.rows(rig.named("SELECT v FROM @DB@." + table)).stream()
                .map(row -> row.get(0))
                .toList();
    }

    static void assertInStep(Rig rig, String... tables) {
        for (String table : tables) {
            List<ConsumerRecord<String, String>> messages = settled(rig.named("@DB@." + table));
            assertThat(messages).as(table).map(ConsumerRecord::key).doesNotContain("{}");
            assertGives(messages, rowsOf(rig, table));
        }
    }
}
