package dev.literatim.sink.kafka;

import dev.literatim.events.Envelope;
import dev.literatim.events.KeySpelling;
import dev.literatim.events.MessageKeys;
import dev.literatim.schema.Refusal;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.acl.AclOperation;

/** Works out over how many partitions a topic's keys were spread. It may have been given more since. */
final class PartitionSpread {
    /** So many messages of each partition are enough to tell. */
    private static final int SAMPLE = 1000;

    private final int all;
    /** The numbers of partitions under which every key so far belongs where it is. */
    private final BitSet counts = new BitSet();

    PartitionSpread(int partitions) {
        all = partitions;
        counts.set(1, partitions + 1);
    }

    /**
     * For a topic with messages that is being taken over. A row's delete and its new copy would have no order if they
     * lay in two partitions, and a sink in Kafka Connect takes both for one row even if their schemas differ.
     */
    static int partitionsToKeep(Brokers brokers, Topics topics, Topics.Topic topic, KeySpelling spelling) {
        if (!topic.allows(AclOperation.READ)) {
            return topic.partitions();
        }
        PartitionSpread spread = sample(brokers, topics, topic, spelling);
        if (spread.mixed() && spelling.envelope() == Envelope.CONNECT) {
            throw new Refusal("The topic " + topic.name()
                    + " has rows in other partitions than --format connect gives them, so a sink could apply a row's delete after its new copy."
                    + "\nDelete the topic, or start a pipeline with another --name and a --topic-prefix.");
        }
        return spread.partitions();
    }

    /** Goes by the keys of rows that could be sent again in this spelling. */
    private static PartitionSpread sample(Brokers brokers, Topics topics, Topics.Topic topic, KeySpelling spelling) {
        PartitionSpread spread = new PartitionSpread(topic.partitions());
        List<Long> starts = topics.starts(topic);
        List<Long> ends = topics.ends(topic);
        try (PartitionReader reader = new PartitionReader(brokers)) {
            for (int partition = 0; partition < topic.partitions(); partition++) {
                AtomicInteger seen = new AtomicInteger();
                reader.seek(topic.partition(partition), starts.get(partition));
                for (long to = starts.get(partition); to < ends.get(partition) && seen.get() < SAMPLE; ) {
                    to = Math.min(to + SAMPLE, ends.get(partition));
                    reader.readTo(to, message -> {
                        seen.incrementAndGet();
                        if (message.key() != null && spelling.canReplace(message.key())) {
                            spread.add(message);
                        }
                    });
                }
            }
        }
        return spread;
    }

    void add(ConsumerRecord<byte[], byte[]> message) {
        if (message.key() != null && !MessageKeys.isWholeTable(message.key())) {
            add(message.key(), message.partition());
        }
    }

    void add(byte[] key, int partition) {
        for (int count = counts.nextSetBit(0); count > 0; count = counts.nextSetBit(count + 1)) {
            counts.set(count, TopicState.partitionOf(key, count) == partition);
        }
    }

    /** No one number fits all keys. */
    boolean mixed() {
        return counts.isEmpty();
    }

    /** The largest number that fits, or else all. */
    int partitions() {
        return mixed() ? all : counts.length() - 1;
    }
}
