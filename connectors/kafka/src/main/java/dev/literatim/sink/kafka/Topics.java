package dev.literatim.sink.kafka;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.literatim.schema.Refusal;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ExecutionException;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.CreateTopicsOptions;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.TransactionalIdNotFoundException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.errors.UnsupportedVersionException;
import org.jspecify.annotations.Nullable;

/** Makes topics and asks about them. */
final class Topics implements AutoCloseable {
    /** Stands for an id that is not known. Brokers before 2.8 give it for every topic. */
    static final String ANY_ID = Uuid.ZERO_UUID.toString();

    /** Each broker answers from its own copy of the metadata, which may not have a new topic yet. */
    private static final int LOOKS_FOR_A_TOPIC = 8;

    private static final Duration BETWEEN_LOOKS = Duration.ofMillis(200);

    private final Brokers brokers;
    private final Admin admin;

    /**
     * @param id is new each time that a topic of this name is created
     * @param rights null if the brokers do not tell
     */
    record Topic(
            String name,
            String id,
            int partitions,
            @Nullable Set<AclOperation> rights) {
        boolean is(String recordedId) {
            return id.equals(recordedId) || recordedId.equals(ANY_ID);
        }

        boolean allows(AclOperation operation) {
            return rights == null || rights.contains(operation);
        }

        TopicPartition partition(int number) {
            return new TopicPartition(name, number);
        }
    }

    /**
     * A topic to be created.
     *
     * @param partitions null for the brokers' default
     * @param preferred settings to do without if the brokers' policy refuses them
     */
    record Plan(String name, @Nullable Integer partitions, Map<String, String> needed, Map<String, String> preferred) {
        static Plan withDefaults(String name) {
            return new Plan(name, null, Map.of(), Map.of());
        }
    }

    Topics(Brokers brokers) {
        this.brokers = brokers;
        admin = brokers.admin();
    }

    Optional<Topic> find(String name) {
        return Optional.ofNullable(find(List.of(name)).get(name));
    }

    /** Empty if the topic with this id has been deleted. */
    Optional<Topic> find(String name, String id) {
        return find(name)
                .filter(topic -> topic.is(id))
                .or(() -> deleted(Map.of(name, id)).isEmpty() ? find(name) : Optional.empty());
    }

    /** Those that exist, by name. Asking creates none. */
    Map<String, Topic> find(Collection<String> names) {
        Map<String, Topic> found = new HashMap<>();
        admin.describeTopics(names, new DescribeTopicsOptions().includeAuthorizedOperations(true))
                .topicNameValues()
                .forEach((name, answer) -> brokers.call(
                                "describe the topic " + name,
                                () -> unless(answer, UnknownTopicOrPartitionException.class))
                        .ifPresent(topic -> found.put(
                                name,
                                new Topic(
                                        name,
                                        topic.topicId().toString(),
                                        topic.partitions().size(),
                                        topic.authorizedOperations()))));
        return found;
    }

    /** Of these topics, given with their ids, the ones that have been deleted, whether or not they have come back. */
    Set<String> deleted(Map<String, String> ids) {
        Set<String> missing = new TreeSet<>(ids.keySet());
        for (int look = 1; ; look++) {
            find(List.copyOf(missing)).values().stream()
                    .filter(topic -> topic.is(requireNonNull(ids.get(topic.name()))))
                    .forEach(topic -> missing.remove(topic.name()));
            if (missing.isEmpty() || look == LOOKS_FOR_A_TOPIC) {
                return missing;
            }
            pause(BETWEEN_LOOKS);
        }
    }

    /** A topic that exists is left as it is. */
    Topic create(Plan plan) {
        for (int tries = 0; ; tries++) {
            Optional<Topic> found = find(plan.name());
            if (found.isPresent()) {
                return found.get();
            }
            request(plan, new CreateTopicsOptions());
            pause(BETWEEN_LOOKS.multipliedBy(Math.min(tries, 10)).dividedBy(10));
        }
    }

    /** Refuses as {@link #create} would, and creates nothing. */
    void requireCreatable(Plan plan) {
        request(plan, new CreateTopicsOptions().validateOnly(true));
    }

    private void request(Plan plan, CreateTopicsOptions options) {
        Map<String, String> all = new HashMap<>(plan.preferred());
        all.putAll(plan.needed());
        brokers.call("create the topic " + plan.name(), () -> {
            try {
                return request(plan, all, options);
            } catch (ExecutionException e) {
                if (e.getCause() instanceof PolicyViolationException) {
                    return request(plan, plan.needed(), options);
                }
                throw e;
            }
        });
    }

    private Optional<?> request(Plan plan, Map<String, String> settings, CreateTopicsOptions options)
            throws ExecutionException, InterruptedException {
        NewTopic topic =
                new NewTopic(plan.name(), Optional.ofNullable(plan.partitions()), Optional.empty()).configs(settings);
        return unless(admin.createTopics(List.of(topic), options).all(), TopicExistsException.class);
    }

    /** By topic. One that is missing, or whose settings this user may not see, has none. */
    Map<String, Map<String, String>> settings(Collection<String> topics) {
        return settings(ConfigResource.Type.TOPIC, topics);
    }

    Map<String, String> settings(String topic) {
        return settings(List.of(topic)).getOrDefault(topic, Map.of());
    }

    /** Of any one broker. Empty if this user may not see them. */
    Map<String, String> brokerSettings() {
        List<String> one = nodes().stream().limit(1).map(Node::idString).toList();
        return settings(ConfigResource.Type.BROKER, one).values().stream()
                .findFirst()
                .orElse(Map.of());
    }

    private Collection<Node> nodes() {
        return brokers.call(
                "list its brokers", () -> admin.describeCluster().nodes().get());
    }

    /** Refuses brokers that are too few to create their log of transactions, for which a producer waits for ever. */
    void requireTransactionLog() {
        int replicas = Integer.parseInt(brokerSettings().getOrDefault("transaction.state.log.replication.factor", "1"));
        int running = nodes().size();
        if (replicas > running && isMissing("__transaction_state")) {
            throw new Refusal(
                    "Kafka at %s cannot run transactions: it wants %d replicas of their log, and its running brokers number %d.%nStart more, or set transaction.state.log.replication.factor=%3$d and transaction.state.log.min.isr=1 on the brokers."
                            .formatted(brokers, replicas, running));
        }
    }

    /** False if this user may not know. */
    private boolean isMissing(String topic) {
        try {
            return find(topic).isEmpty();
        } catch (Refusal e) {
            return false;
        }
    }

    private Map<String, Map<String, String>> settings(ConfigResource.Type type, Collection<String> names) {
        Map<String, Map<String, String>> found = new HashMap<>();
        admin.describeConfigs(names.stream()
                        .map(name -> new ConfigResource(type, name))
                        .toList())
                .values()
                .forEach((resource, answer) -> brokers.call(
                                "give the settings of " + resource.name(),
                                () -> unless(
                                        answer, AuthorizationException.class, UnknownTopicOrPartitionException.class))
                        .ifPresent(config -> found.put(
                                resource.name(),
                                config.entries().stream()
                                        .filter(entry -> entry.value() != null)
                                        .collect(toMap(ConfigEntry::name, ConfigEntry::value)))));
        return found;
    }

    /** Refuses a user who has no right at all to the id. It does not disturb the id's producer. */
    void requireTransactionalId(String id) {
        brokers.call(
                "describe the transactional id " + id,
                () -> unless(
                        admin.describeTransactions(List.of(id)).description(id),
                        TransactionalIdNotFoundException.class,
                        UnsupportedVersionException.class));
    }

    boolean hasMessages(Topic topic) {
        return !starts(topic).equals(ends(topic));
    }

    /** Of each partition. Retention moves them, and compaction does not. */
    List<Long> starts(Topic topic) {
        return offsets(topic, OffsetSpec.earliest());
    }

    /** Of each partition, with the messages of open transactions. */
    List<Long> ends(Topic topic) {
        return offsets(topic, OffsetSpec.latest());
    }

    private List<Long> offsets(Topic topic, OffsetSpec which) {
        List<TopicPartition> partitions = IntStream.range(0, topic.partitions())
                .mapToObj(topic::partition)
                .toList();
        var answers = brokers.call(
                "give the offsets of " + topic.name(),
                () -> admin.listOffsets(partitions.stream().collect(toMap(one -> one, one -> which)))
                        .all()
                        .get());
        return partitions.stream()
                .map(one -> requireNonNull(answers.get(one)).offset())
                .toList();
    }

    void delete(String topic) {
        brokers.call("delete the topic " + topic, () -> {
            admin.deleteTopics(List.of(topic)).all().get();
            return topic;
        });
    }

    /** Of a topic that has all its messages in the first partition. */
    void empty(Topic topic) {
        RecordsToDelete all = RecordsToDelete.beforeOffset(ends(topic).get(0));
        brokers.call(
                "empty " + topic.name(),
                () -> admin.deleteRecords(Map.of(topic.partition(0), all)).all().get());
    }

    private static <T> Optional<T> unless(KafkaFuture<T> answer, Class<?>... expected)
            throws ExecutionException, InterruptedException {
        try {
            return Optional.ofNullable(answer.get());
        } catch (ExecutionException e) {
            if (Stream.of(expected).anyMatch(kind -> kind.isInstance(e.getCause()))) {
                return Optional.empty();
            }
            throw e;
        }
    }

    private void pause(Duration length) {
        brokers.call("be waited for", () -> {
            Thread.sleep(length.toMillis());
            return true;
        });
    }

    @Override
    public void close() {
        admin.close(Duration.ZERO);
    }
}
