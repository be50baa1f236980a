package dev.literatim.sink.kafka;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.literatim.catalog.CatalogChange;
import dev.literatim.catalog.TableState;
import dev.literatim.keyvalue.CommitRecord;
import dev.literatim.keyvalue.SetAsideChange;
import dev.literatim.mapping.Share;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.TableName;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Compares the topics of the tables that are in step with what the pipeline has recorded of them. */
final class TopicCheck {
    private static final Logger LOG = LoggerFactory.getLogger(TopicCheck.class);
    private static final Duration INTERVAL = Duration.ofSeconds(5);

    private final KafkaTarget target;
    private final KafkaStore store;
    private final Set<String> warned = new HashSet<>();
    private long lookedAt = System.nanoTime();

    TopicCheck(KafkaTarget target, KafkaStore store) {
        this.target = target;
        this.store = store;
    }

    static Refusal deleted(String topic, TableName table) {
        return new Refusal("The topic " + topic + " has been deleted, and the rows of " + table
                        + " with it.\nTo fill it again, run: literatim recopy " + table
                        + "\nOr leave the table out with --exclude.")
                .aboutTarget(table);
    }

    static Refusal foreign(String topic) {
        return new Refusal(
                "The topic " + topic
                        + " has messages that this pipeline did not write.\nDelete it, or pass --overwrite to take it over. To resume an earlier pipeline, give its --name. A new pipeline can also take a --topic-prefix.");
    }

    static Refusal foreign(String topic, Share share) {
        return share.isWhole()
                ? foreign(topic)
                : new Refusal(
                        foreign(topic).getMessage()
                                + " To add this server's shards to another pipeline's, a new pipeline needs a --shard-name of its own, and READ on the topic.");
    }

    static Refusal shared(String topic) {
        return new Refusal("Two tables would share the topic " + topic + ".\nGive one another name with --rename.");
    }

    static boolean compacts(@Nullable String policy) {
        return policy != null && policy.contains("compact");
    }

    static Refusal compacted(String topic) {
        return new Refusal(
                "The topic " + topic
                        + " is compacted, so it keeps no message of its table, which has no key.\nGive that topic cleanup.policy=delete. If it has lost messages, delete it, create it with that policy, and recopy the table.");
    }

    /** The tables, by their names in the target, for which a new copy has been asked and not yet begun. */
    static Set<TableName> requested(KafkaTarget target, KafkaStore store) {
        return CommitRecord.of(store).requested(store).stream()
                .map(target.mapping().naming()::table)
                .collect(Collectors.toSet());
    }

    void requireIntact() {
        requireIntact(inStep());
    }

    private void requireIntact(Map<String, TopicState> states) {
        List<Topics.Plan> own = OwnTopics.of(target);
        List<String> keyless = states.entrySet().stream()
                .filter(one -> one.getValue().keyless())
                .map(Map.Entry::getKey)
                .toList();
        Map<String, Map<String, String>> settings = store.topics()
                .settings(Stream.concat(own.stream().map(Topics.Plan::name), keyless.stream())
                        .toList());
        own.forEach(plan -> OwnTopics.requireSafe(plan, settings.getOrDefault(plan.name(), Map.of())));
        for (String topic : keyless) {
            if (compacts(settings.getOrDefault(topic, Map.of()).get(OwnTopics.POLICY))
                    && store.topics()
                            .find(topic)
                            .filter(store.topics()::hasMessages)
                            .isPresent()) {
                throw compacted(topic)
                        .aboutTarget(requireNonNull(states.get(topic)).table());
            }
        }
        lost(states).stream().findFirst().ifPresent(refusal -> {
            throw refusal;
        });
    }

    /** Warns of added partitions. What it returns does that and the check again, whenever they are due. */
    Runnable watch() {
        warn(inStep());
        return () -> {
            if (System.nanoTime() - lookedAt > INTERVAL.toNanos()) {
                store.requireSameTopic();
                Map<String, TopicState> states = inStep();
                requireIntact(states);
                warn(states);
                lookedAt = System.nanoTime();
            }
        };
    }

    private void warn(Map<String, TopicState> states) {
        unusedPartitions(states).stream().filter(warned::add).forEach(LOG::warn);
    }

    /** By topic, for the tables whose rows must all be there, and which no copy is about to send again. */
    Map<String, TopicState> inStep() {
        CommitRecord head = CommitRecord.of(store);
        Map<Share, TopicState> states = store.list(TopicState.KEYS, TopicState.class).stream()
                .collect(toMap(TopicState::share, state -> state));
        store.list(Upgrade.NOTES, TableName.class)
                .forEach(table -> states.put(
                        Share.whole(table),
                        TopicState.unread(table, Topics.ANY_ID, Integer.MAX_VALUE, null, List.of())));
        Set<TableName> requested = requested(target, store);
        states.keySet().removeIf(share -> requested.contains(share.table()));
        SetAsideChange.tablesIn(store)
                .forEach(table -> states.remove(target.mapping().naming().share(table)));
        CatalogChange unfinished = head.unfinished();
        List<TableState> changing = unfinished == null ? List.of() : unfinished.changed();
        return head.catalog(store).tables().stream()
                .filter(table -> table.phase() == TableState.Phase.LIVE || table.phase() == TableState.Phase.COPYING)
                .filter(table -> target.filter().includes(table.name()) && !changing.contains(table))
                .map(table -> target.mapping().naming().share(table.name()))
                .filter(states::containsKey)
                .collect(toMap(share -> target.topic(share.table()), states::get, this::ofDeletedTopic));
    }

    /** Of two shards of one table, the one that a deleted topic has taken rows from, if either is. */
    private TopicState ofDeletedTopic(TopicState one, TopicState other) {
        return one.id().equals(other.id())
                        || store.topics()
                                .find(target.topic(one.table()), one.id())
                                .isEmpty()
                ? one
                : other;
    }

    List<Refusal> lost(Map<String, TopicState> states) {
        Set<String> deleted = store.topics()
                .deleted(states.entrySet().stream()
                        .collect(toMap(Map.Entry::getKey, one -> one.getValue().id())));
        // The job may have begun a new copy meanwhile.
        Map<String, TopicState> still = deleted.isEmpty() ? Map.of() : inStep();
        return still.entrySet().stream()
                .filter(one -> deleted.contains(one.getKey()) && one.getValue().equals(states.get(one.getKey())))
                .map(one -> deleted(one.getKey(), one.getValue().table()))
                .toList();
    }

    List<String> unusedPartitions(Map<String, TopicState> states) {
        Map<String, Topics.Topic> topics = store.topics().find(states.keySet());
        return states.values().stream()
                .filter(state -> !state.keyless())
                .flatMap(state -> Optional.ofNullable(topics.get(target.topic(state.table())))
                        .filter(topic -> topic.is(state.id()) && topic.partitions() > state.partitions())
                        .map(topic ->
                                "The topic %s now has %d partitions. Its keys stay in the first %d, so that each row's messages keep their order.%nTo use them all, stop the job, delete the topic, create it again, and run: literatim recopy %s"
                                        .formatted(topic.name(), topic.partitions(), state.partitions(), state.table()))
                        .stream())
                .toList();
    }
}
