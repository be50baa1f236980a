package dev.literatim.sink.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.literatim.bytes.Bytes;
import java.util.Arrays;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;

/**
 * One topic's entries in the pipeline's compacted list of keys. Retention takes a row's messages from its own topic
 * while consumers still hold the row, and the list then still knows its key.
 */
final class KeyList {
    private static final byte[] PRESENT = new byte[0];

    private final String list;
    private final String topic;
    private final byte[] prefix;

    KeyList(KafkaTarget target, String topic) {
        list = target.keysTopic();
        this.topic = topic;
        prefix = (topic + " ").getBytes(UTF_8);
    }

    String topic() {
        return topic;
    }

    ProducerRecord<byte[], byte[]> entry(byte[] key, boolean present) {
        byte[] listed =
                new Bytes(prefix.length + key.length).put(prefix).put(key).array();
        return new ProducerRecord<>(list, 0, listed, present ? PRESENT : null);
    }

    /** Empty if the entry is another topic's. */
    Optional<byte[]> keyIn(ConsumerRecord<byte[], byte[]> entry) {
        byte[] listed = entry.key();
        return listed.length > prefix.length && Arrays.equals(listed, 0, prefix.length, prefix, 0, prefix.length)
                ? Optional.of(Arrays.copyOfRange(listed, prefix.length, listed.length))
                : Optional.empty();
    }
}
