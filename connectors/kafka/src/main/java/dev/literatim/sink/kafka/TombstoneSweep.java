package dev.literatim.sink.kafka;

import dev.literatim.events.MessageKeys;
import dev.literatim.schema.Refusal;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.acl.AclOperation;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes back from a topic's consumers every row that was last sent before some moment. Partitions have no common order,
 * so no one event could tell them to. It commits what was sent before it, in order to read that.
 */
final class TombstoneSweep {
    private static final Logger LOG = LoggerFactory.getLogger(TombstoneSweep.class);

    private final KafkaTarget target;
    private final Topics topics;
    private final Transactions transactions;
    private final Topics.Topic list;

    TombstoneSweep(KafkaTarget target, Topics topics, Transactions transactions, Topics.Topic list) {
        this.target = target;
        this.topics = topics;
        this.transactions = transactions;
        this.list = list;
    }

    TopicState.Mark now(Topics.Topic topic) {
        transactions.flush();
        return new TopicState.Mark(topics.ends(topic), topics.ends(list).get(0), list.id());
    }

    static boolean hasRowsBefore(TopicState state, TopicState.Mark cut) {
        return IntStream.range(0, cut.offsets().size())
                .anyMatch(partition -> state.floor().offset(partition) < cut.offset(partition));
    }

    /** Whether the key list knows every row that the topic's consumers hold. */
    boolean listed(TopicState state) {
        return !state.keyless()
                && state.floor().listId().equals(list.id())
                && topics.starts(list).get(0) <= state.floor().listOffset();
    }

    /** Removes all rows. Where they cannot all be known, the partition is told to forget them. */
    void all(Topics.Topic topic, TopicState state, long millis) {
        for (int partition : before(topic, state, now(topic), millis)) {
            if (!state.share().isWhole()) {
                throw new Refusal(
                        "Both %s and %s have lost messages, so not every row of the shard '%s' can be taken back, and no event forgets just those.%nStart again under another --name and --topic-prefix."
                                .formatted(topic.name(), target.keysTopic(), state.shard()));
            }
            LOG.warn(
                    "Not all earlier rows of {} can be read back from partition {}, so it gets the event \"forget this table\". Consumers that ignore it keep them.",
                    topic.name(),
                    partition);
            byte[] event = target.spelling().truncation(state.table(), millis).event();
            transactions.send(new ProducerRecord<>(
                    topic.name(),
                    partition,
                    MessageKeys.ofWholeTable(target.spelling().envelope()),
                    event));
        }
    }

    /** Returns the partitions in which there may have been more rows than could be removed. */
    List<Integer> before(Topics.Topic topic, TopicState state, TopicState.Mark cut, long millis) {
        if (!hasRowsBefore(state, cut)) {
            return List.of();
        }
        if (state.keyless() && incomplete(topic, state, cut).contains(0)) {
            return List.of(0);
        }
        transactions.commit();
        try (PartitionReader reader = new PartitionReader(target.brokers());
                HeldRows held = new HeldRows();
                RowDeletes removal = new RowDeletes(target, topic, state, transactions, millis)) {
            read(topic, state, cut, reader, held);
            // Only now, since retention goes on while the topic is read.
            List<Integer> incomplete = incomplete(topic, state, cut);
            if (!incomplete.isEmpty()) {
                readList(topic, state, cut, reader, held);
            }
            held.drain(row -> {
                if (row.offset() < cut.offset(row.partition())) {
                    removal.add(row);
                }
            });
            long removed = removal.send(reader);
            if (removed > 0) {
                LOG.info("Sent deletes to {} for the rows that are gone: {}.", topic.name(), removed);
            }
            Set<Integer> left = new TreeSet<>(removal.incomplete());
            if (!incomplete.isEmpty() && !listed(state)) {
                left.addAll(incomplete);
            }
            return List.copyOf(left);
        }
    }

    /** What can still be read of the messages before a moment that has been committed. */
    LastMessages lastMessages(Optional<Topics.Topic> found, TopicState state, TopicState.Mark cut) {
        LastMessages messages = new LastMessages();
        try (PartitionReader reader = new PartitionReader(target.brokers())) {
            found.filter(topic -> topic.allows(AclOperation.READ)).ifPresent(topic -> {
                List<Long> starts = topics.starts(topic);
                for (int partition = 0; partition < topic.partitions(); partition++) {
                    reader.seek(
                            topic.partition(partition),
                            Math.max(starts.get(partition), state.floor().offset(partition)));
                    reader.readTo(
                            cut.offset(partition),
                            message -> Optional.ofNullable(message.key())
                                    .filter(state::covers)
                                    .ifPresent(key -> messages.put(key, message.value())));
                }
            });
            return messages;
        } catch (RuntimeException e) {
            messages.close();
            throw e;
        }
    }

    /** The partitions with messages that were sent between the floor and the cut, and cannot be read. */
    private List<Integer> incomplete(Topics.Topic topic, TopicState state, TopicState.Mark cut) {
        List<Long> readable = topic.allows(AclOperation.READ) ? topics.starts(topic) : topics.ends(topic);
        return IntStream.range(0, state.keyless() ? 1 : topic.partitions())
                .filter(partition ->
                        state.floor().offset(partition) < Math.min(readable.get(partition), cut.offset(partition)))
                .boxed()
                .toList();
    }

    private void read(
            Topics.Topic topic, TopicState state, TopicState.Mark cut, PartitionReader reader, HeldRows held) {
        List<Long> ends = topics.ends(topic);
        for (int partition = 0; partition < topic.partitions() && topic.allows(AclOperation.READ); partition++) {
            if (state.floor().offset(partition) < cut.offset(partition)) {
                reader.seek(
                        topic.partition(partition), Math.max(0, state.floor().offset(partition)));
                reader.readTo(ends.get(partition), message -> {
                    if (state.covers(message.key())) {
                        TopicShards.requireOwn(target, state, message);
                        held.add(message);
                    }
                });
            }
        }
    }

    private void readList(
            Topics.Topic topic, TopicState state, TopicState.Mark cut, PartitionReader reader, HeldRows held) {
        KeyList keys = new KeyList(target, topic.name());
        long cutInList = offsetInList(cut);
        reader.seek(list.partition(0), offsetInList(state.floor()));
        reader.readTo(
                topics.ends(list).get(0),
                entry -> keys.keyIn(entry).filter(state::covers).ifPresent(key -> {
                    int partition = TopicState.partitionOf(key, state.partitions());
                    if (entry.value() != null && entry.offset() >= cutInList) {
                        held.exempt(partition, key);
                    } else {
                        held.addListed(partition, key, entry.offset(), entry.value() != null);
                    }
                }));
    }

    private long offsetInList(TopicState.Mark mark) {
        return mark.listId().equals(list.id()) ? mark.listOffset() : 0;
    }
}
