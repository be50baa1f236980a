package dev.literatim.sink.kafka;

import dev.literatim.events.KeySpelling;
import dev.literatim.events.MessageKeys;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.clients.consumer.ConsumerRecord;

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

    /** Goes by the keys that are in this spelling, since no other can be sent again. */
    static PartitionSpread sample(Brokers brokers, Topics topics, Topics.Topic topic, KeySpelling spelling) {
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
                        if (message.key() != null && spelling.admits(message.key())) {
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
