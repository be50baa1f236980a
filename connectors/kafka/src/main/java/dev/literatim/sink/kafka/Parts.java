package dev.literatim.sink.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a value into messages that any broker takes. The first has the value's own key and the number of parts, and is
 * sent last.
 */
final class Parts {
    private static final int LARGEST = 512 << 10;
    private static final String MARK = "#";

    private final Map<Integer, byte[]> later = new HashMap<>();

    static List<ProducerRecord<byte[], byte[]>> of(String topic, String key, byte @Nullable [] value) {
        if (value == null) {
            return List.of(new ProducerRecord<>(topic, 0, key.getBytes(UTF_8), null));
        }
        int count = value.length / LARGEST + 1;
        List<ProducerRecord<byte[], byte[]>> parts = new ArrayList<>();
        for (int part = count - 1; part >= 0; part--) {
            Bytes bytes = new Bytes()
                    .putFixed(count, Integer.BYTES)
                    .put(value, part * LARGEST, Math.min(LARGEST, value.length - part * LARGEST));
            parts.add(new ProducerRecord<>(
                    topic, 0, (part == 0 ? key : key + MARK + part).getBytes(UTF_8), bytes.toArray()));
        }
        return parts;
    }

    /** Takes the messages of a topic in order, and passes on each whole value, or null for one that was removed. */
    void accept(ConsumerRecord<byte[], byte[]> message, BiConsumer<String, byte @Nullable []> values) {
        String[] key = new String(message.key(), UTF_8).split(MARK, -1);
        if (key.length > 1) {
            later.put(Integer.parseInt(key[1]), message.value());
        } else if (message.value() == null) {
            values.accept(key[0], null);
        } else {
            Cursor first = new Cursor(message.value());
            long count = first.fixed(Integer.BYTES);
            Bytes whole = new Bytes().put(first);
            for (int part = 1; part < count; part++) {
                byte[] next = later.remove(part);
                if (next == null) {
                    // Compaction has taken it, so a newer value follows.
                    return;
                }
                whole.put(next, Integer.BYTES, next.length - Integer.BYTES);
            }
            values.accept(key[0], whole.toArray());
        }
    }
}
