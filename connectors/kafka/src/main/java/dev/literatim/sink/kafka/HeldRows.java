package dev.literatim.sink.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.literatim.events.MessageKeys;
import dev.literatim.events.PastEvent;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** Works out from a topic's messages which rows its consumers hold. */
final class HeldRows implements AutoCloseable {
    private final ExternalSort sightings =
            new ExternalSort(RowObservation.BY_ROW.thenComparingLong(RowObservation::offset));
    private final Map<Integer, Long> forgotten = new HashMap<>();
    private final MessageDigest digest;
    private @Nullable RowObservation sum;

    HeldRows() {
        try {
            digest = MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every Java has SHA-256", e);
        }
    }

    void add(ConsumerRecord<byte[], byte[]> message) {
        if (MessageKeys.isWholeTable(message.key())) {
            forgotten.put(message.partition(), message.offset() + 1);
        } else if (message.key() != null) {
            sightings.add(new RowObservation(
                    message.partition(), true, message.key(), message.offset(), message.value() == null ? 0 : 1));
        } else {
            Optional<PastEvent> event = Optional.ofNullable(message.value()).flatMap(PastEvent::read);
            // Somebody else's message counts as a row that is missing.
            event.map(PastEvent::removed).orElse(Optional.of("")).ifPresent(row -> count(message, row, -1));
            event.flatMap(PastEvent::added).ifPresent(row -> count(message, row, 1));
        }
    }

    private void count(ConsumerRecord<byte[], byte[]> message, String row, int copies) {
        sightings.add(new RowObservation(
                message.partition(), false, digest.digest(row.getBytes(UTF_8)), message.offset(), copies));
    }

    /** Adds an entry of the key list. Any message of the key that is left in its topic has the last word. */
    void addListed(int partition, byte[] key, long listOffset, boolean present) {
        sightings.add(new RowObservation(partition, true, key, Long.MIN_VALUE + listOffset, present ? 1 : 0));
    }

    /** Leaves a key out of the result, whatever else is known of it. */
    void exempt(int partition, byte[] key) {
        sightings.add(new RowObservation(partition, true, key, Long.MAX_VALUE, 0));
    }

    /** The offset after the partition's last "forget" event, or 0. */
    long forgottenBefore(int partition) {
        return forgotten.getOrDefault(partition, 0L);
    }

    /**
     * Passes on the last message of each key that has a row. For rows without a key it passes on the last that added
     * one, with their number since the last "forget" event. That is negative if more were taken away than added, as
     * when an ALTER has changed how the row is written.
     */
    void drain(Consumer<RowObservation> rows) {
        Consumer<@Nullable RowObservation> done = row -> {
            if (row != null && row.copies() != 0) {
                rows.accept(row);
            }
        };
        sightings.drain(next -> {
            if (!next.keyed() && next.offset() < forgottenBefore(next.partition())) {
                return;
            }
            if (sum == null || RowObservation.BY_ROW.compare(sum, next) != 0) {
                done.accept(sum);
                sum = next;
            } else if (next.keyed()) {
                sum = next;
            } else {
                long adding = next.copies() > 0 ? next.offset() : sum.offset();
                sum = new RowObservation(next.partition(), false, next.row(), adding, sum.copies() + next.copies());
            }
        });
        done.accept(sum);
    }

    @Override
    public void close() {
        sightings.close();
    }
}
