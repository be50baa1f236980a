package dev.literatim.sink.kafka;

import static java.util.Objects.requireNonNull;

import dev.literatim.schema.RetriableException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Reads the committed messages of one partition at a time. It passes over those that retention has removed. */
final class PartitionReader implements AutoCloseable {
    private static final Duration POLL = Duration.ofMillis(20);
    private static final Duration LONGEST_STILL = Duration.ofMinutes(1);

    /** For a message that is further ahead than this, a new fetch is quicker than reading on. */
    private static final int NEAR = 2000;

    private final Brokers brokers;
    private final org.apache.kafka.clients.consumer.Consumer<byte[], byte[]> consumer;
    private final Queue<ConsumerRecord<byte[], byte[]>> fetched = new ArrayDeque<>();
    private @Nullable TopicPartition current;
    private long passed;

    PartitionReader(Brokers brokers) {
        this.brokers = brokers;
        consumer = brokers.consumer();
    }

    void seek(TopicPartition partition, long offset) {
        current = partition;
        passed = offset;
        fetched.clear();
        consumer.assign(List.of(partition));
        consumer.seek(partition, offset);
    }

    /** Where the first transaction that is still open begins. */
    long committedEnd() {
        TopicPartition partition = requireNonNull(current);
        return brokers.call(
                "give the end of " + partition.topic(),
                () -> requireNonNull(consumer.endOffsets(List.of(partition)).get(partition)));
    }

    /** Goes on from where it left off, and waits until every transaction before the end is decided. */
    void readTo(long end, Consumer<ConsumerRecord<byte[], byte[]>> messages) {
        passed = Math.max(passed, end);
        long stood = -1;
        for (long movedAt = 0; ; ) {
            while (!fetched.isEmpty() && fetched.element().offset() < end) {
                messages.accept(fetched.remove());
            }
            long position = position();
            if (position >= end) {
                return;
            } else if (position != stood) {
                stood = position;
                movedAt = System.nanoTime();
            } else if (System.nanoTime() - movedAt > LONGEST_STILL.toNanos()) {
                throw new RetriableException("Kafka at " + brokers + " did not " + purpose() + " in time.", null);
            }
            brokers.call(purpose(), () -> consumer.poll(POLL)).forEach(fetched::add);
        }
    }

    /** Quickest for rising offsets. Empty if the message is no longer there. */
    Optional<ConsumerRecord<byte[], byte[]>> read(TopicPartition partition, long offset) {
        if (!partition.equals(current) || offset < passed || offset > position() + NEAR) {
            seek(partition, offset);
        }
        readTo(offset, earlier -> {});
        Queue<ConsumerRecord<byte[], byte[]>> found = new ArrayDeque<>(1);
        readTo(offset + 1, found::add);
        return Optional.ofNullable(found.peek());
    }

    private long position() {
        return brokers.call(purpose(), () -> consumer.position(current));
    }

    private String purpose() {
        return "give the messages of " + requireNonNull(current).topic();
    }

    @Override
    public void close() {
        // An interrupted thread could not close it.
        boolean interrupted = Thread.interrupted();
        consumer.close(CloseOptions.timeout(Duration.ZERO));
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
