package dev.literatim.sink.kafka;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import dev.literatim.mapping.Share;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.acl.AclOperation;

/** Finds beforehand what Kafka would refuse a pipeline, or lose of it. It changes nothing. */
final class TopicReview {
    private final KafkaTarget target;
    private final KafkaStore store;
    private final Topics topics;
    private final Map<String, String> broker;
    private final List<String> problems = new ArrayList<>();
    private final List<String> warnings = new ArrayList<>();
    private final List<String> unknowns = new ArrayList<>();
    private final Map<TableName, Long> largest = new HashMap<>();

    /**
     * Each text is a cause, and on further lines its remedy.
     *
     * @param largestMessages in bytes, by the table's name in the target, where that is known
     */
    public record Result(
            List<String> problems,
            List<String> warnings,
            List<String> unknowns,
            Map<TableName, Long> largestMessages) {}

    private TopicReview(KafkaTarget target, KafkaStore store) {
        this.target = target;
        this.store = store;
        topics = store.topics();
        broker = topics.brokerSettings();
    }

    /** The tables are as the mapping has made them. */
    public static Result of(KafkaTarget target, List<Table> tables) {
        try (KafkaStore store = new KafkaStore(target.brokers(), target.controlTopic())) {
            TopicReview review = new TopicReview(target, store);
            review.transactions();
            review.ownTopics();
            review.collect(() -> {
                target.requireSamePrefix(store);
                review.tables(tables);
            });
            return new Result(review.problems, review.warnings, review.unknowns, review.largest);
        }
    }

    private void collect(Runnable check) {
        try {
            check.run();
        } catch (Refusal e) {
            problems.add(String.valueOf(e.getMessage()));
        }
    }

    private void transactions() {
        collect(() -> {
            topics.requireTransactionLog();
            topics.requireTransactionalId(target.controlTopic());
        });
        String longest = broker.get("transaction.max.timeout.ms");
        if (longest != null && Long.parseLong(longest) < target.brokers().transactionTimeout()) {
            problems.add("The brokers allow no transaction of over " + longest
                    + " ms.\nPass --kafka-property transaction.timeout.ms=" + longest + ".");
        }
    }

    private void ownTopics() {
        for (Topics.Plan plan : OwnTopics.of(target)) {
            collect(() -> existing(plan).ifPresent(topic -> {
                Map<String, String> settings = topics.settings(plan.name());
                if (settings.isEmpty()) {
                    unknowns.add("This user cannot see whether Kafka keeps the records in " + plan.name()
                            + ".\nGrant it DescribeConfigs on that topic.");
                }
                collect(() -> OwnTopics.requireSafe(plan, settings));
                requireRights(topic, AclOperation.READ, AclOperation.WRITE);
                if (plan.name().equals(target.spoolTopic())) {
                    requireRights(topic, AclOperation.DELETE);
                    plan.preferred().keySet().stream()
                            .sorted()
                            .filter(limit -> !settings.getOrDefault(limit, "-1").equals("-1"))
                            .forEach(limit -> warnings.add(
                                    "The topic %s has %s=%s. A copy whose waiting changes outlast that must be made again.%nSet it to -1."
                                            .formatted(plan.name(), limit, settings.get(limit))));
                }
            }));
        }
        if (target.spelling().schemaEvents()) {
            collect(() ->
                    existing(OwnTopics.schema(target)).ifPresent(topic -> requireRights(topic, AclOperation.WRITE)));
        }
    }

    /** Refuses a topic that is missing and cannot be created. */
    private Optional<Topics.Topic> existing(Topics.Plan plan) {
        Optional<Topics.Topic> topic = topics.find(plan.name());
        if (topic.isEmpty()) {
            topics.requireCreatable(plan);
        }
        return topic;
    }

    private void requireRights(Topics.Topic topic, AclOperation... needed) {
        String lacking = Stream.of(needed)
                .filter(right -> !topic.allows(right))
                .map(AclOperation::name)
                .collect(joining(" and "));
        if (!lacking.isEmpty()) {
            problems.add("This user lacks " + lacking + " on the topic " + topic.name() + ".\nGrant that.");
        }
    }

    private void tables(List<Table> tables) {
        TopicCheck check = new TopicCheck(target, store);
        Map<String, TopicState> inStep = check.inStep();
        check.lost(inStep).forEach(refusal -> problems.add(String.valueOf(refusal.getMessage())));
        warnings.addAll(check.unusedPartitions(inStep));
        Map<TableName, String> ids = store.list(TopicState.KEYS, TopicState.class).stream()
                .collect(toMap(TopicState::table, TopicState::id, (one, other) -> one));
        List<TableName> noted = store.list(Upgrade.NOTES, TableName.class);
        Set<Share> known = store.list(TopicState.KEYS, TopicState.class).stream()
                .map(TopicState::share)
                .collect(Collectors.toSet());
        Map<TableName, List<Share>> shares = tables.stream()
                .map(Share::of)
                .filter(share -> !known.contains(share))
                .collect(Collectors.groupingBy(Share::table));
        Map<String, TableName> names = new HashMap<>();
        Set<TableName> reviewed = new HashSet<>();
        for (Table table :
                tables.stream().filter(one -> reviewed.add(one.name())).toList()) {
            collect(() -> {
                String name = target.topic(table.name());
                // Kafka takes two names for one if they differ only in dots and underscores.
                TableName other = names.put(name.replace('.', '_'), table.name());
                if (other != null) {
                    throw new Refusal("The topics of " + other + " and " + table.name()
                            + " would collide in Kafka.\nGive one table another name with --rename.");
                }
                Optional<Topics.Topic> topic = existing(Topics.Plan.withDefaults(name));
                boolean own = ids.containsKey(table.name()) || noted.contains(table.name());
                topic.ifPresent(found -> review(table, found, own, shares.getOrDefault(table.name(), List.of())));
                settings(table, topic.isPresent());
            });
        }
    }

    /** @param joining those of the table's shards that the pipeline has not written yet */
    private void review(Table table, Topics.Topic topic, boolean own, List<Share> joining) {
        requireRights(topic, AclOperation.WRITE);
        if (!topic.allows(AclOperation.READ)) {
            warnings.add(
                    "This user cannot read " + topic.name()
                            + ", so after a TRUNCATE, a DROP or a new copy its deletes have only each row's key.\nGrant it READ on that topic.");
        }
        if (!target.overwrite() && !joining.isEmpty() && TopicShards.mayShare(target, topic, Share.of(table))) {
            TopicShards found = new TopicShards(target, topics).look(topic);
            joining.forEach(share -> found.requireFree(topic, share, own));
        } else if (!own && topics.hasMessages(topic)) {
            if (!target.overwrite()) {
                throw TopicCheck.foreign(topic.name(), Share.of(table));
            }
            PartitionSpread.partitionsToKeep(
                    target.brokers(), topics, topic, target.spelling().keySpelling(table));
        }
    }

    private void settings(Table table, boolean exists) {
        String name = target.topic(table.name());
        Map<String, String> own = exists ? topics.settings(name) : Map.of();
        String limit = exists ? own.get("max.message.bytes") : broker.get("message.max.bytes");
        if (limit != null && !target.brokers().compresses()) {
            largest.put(table.name(), Long.valueOf(limit));
        }
        String policy = exists ? own.get(OwnTopics.POLICY) : broker.get("log.cleanup.policy");
        if (table.keyColumns().isEmpty() && TopicCheck.compacts(policy)) {
            throw TopicCheck.compacted(name);
        }
    }
}
