package dev.literatim.sink.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.literatim.connector.Target;
import dev.literatim.keyvalue.LeaseRecord;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.RetriableException;
import dev.literatim.schema.TableName;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/**
 * The pipeline's one transactional producer. Opening it aborts whatever an earlier one left open, and fences that off.
 */
final class Transactions implements AutoCloseable {
    /** For work that may commit anywhere, and must stay far from the transaction's timeout. */
    private static final int MANY_MESSAGES = 50_000;

    private static final Duration LONG = Duration.ofSeconds(10);

    private final KafkaTarget target;
    private final KafkaStore store;
    private final long epoch;
    private final Producer<byte[], byte[]> producer;
    private final Topics.Topic keyList;
    private final AtomicReference<@Nullable RuntimeException> rejection = new AtomicReference<>();
    private final Map<String, Expected> expected = new HashMap<>();
    /** The topics of the open transaction. */
    /** Each topic's table. The producer's thread reads it. */
    private final Map<String, TableName> tables = new ConcurrentHashMap<>();

    private final Set<String> written = new HashSet<>();

    private long messages;
    private long begunAt;

    private record Expected(String id, Supplier<RuntimeException> ifDeleted) {}

    Transactions(KafkaTarget target, KafkaStore store, long epoch) {
        this.target = target;
        this.store = store;
        this.epoch = epoch;
        // Before as well as after, so that a zombie does not disturb its successor.
        if (LeaseRecord.of(store).epoch() > epoch) {
            throw new Target.Fenced(target.pipeline());
        }
        expect(target.controlTopic(), store.topic().orElseThrow(store::deleted).id(), store::deleted);
        keyList = store.topics().create(OwnTopics.keys(target));
        expect(
                keyList.name(),
                keyList.id(),
                () -> new RetriableException("The topic " + target.keysTopic() + " has been deleted.", null));
        producer = target.brokers().producer(target.controlTopic());
        try {
            attempt("begin a transaction", producer::initTransactions);
            store.settle();
            requireEpoch();
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    private void requireEpoch() {
        if (LeaseRecord.of(store).epoch() != epoch) {
            throw new Target.Fenced(target.pipeline());
        }
    }

    /** The topic of the {@link KeyList}. */
    Topics.Topic keyList() {
        return keyList;
    }

    /**
     * Has each commit that writes to the topic make sure that it still has this id. A producer follows the name, and
     * under the brokers' defaults even creates the topic again.
     */
    void expect(String topic, String id, Supplier<RuntimeException> ifDeleted) {
        expected.put(topic, new Expected(id, ifDeleted));
    }

    /** Has the table blamed for a message that its topic rejects. */
    void name(String topic, TableName table) {
        tables.put(topic, table);
    }

    private RuntimeException blamed(String topic, RuntimeException failure) {
        return failure instanceof Refusal refusal
                ? refusal.aboutTarget(Stream.ofNullable(tables.get(topic)).toList())
                : failure;
    }

    void send(ProducerRecord<byte[], byte[]> message) {
        attempt("take a message", () -> {
            if (messages++ == 0) {
                producer.beginTransaction();
                begunAt = System.nanoTime();
            }
            written.add(message.topic());
            // Any failure also fails the commit.
            var unused = producer.send(message, (metadata, failure) -> {
                if (failure != null && rejection.get() == null) {
                    rejection.set(blamed(
                            message.topic(),
                            target.brokers()
                                    .failure(
                                            "take the message for " + message.topic()
                                                    + (message.key() == null
                                                            ? ""
                                                            : " with the key " + new String(message.key(), UTF_8)),
                                            failure)));
                }
            });
        });
    }

    void record(String key, byte @Nullable [] value) {
        Parts.of(target.controlTopic(), key, value).forEach(this::send);
    }

    /** Afterwards each topic's end is beyond all that was sent. */
    void flush() {
        attempt("take a message", producer::flush);
    }

    void commit() {
        if (messages == 0) {
            return;
        }
        flush();
        Map<String, String> ids = expected(written);
        store.topics().deleted(ids).stream().findFirst().ifPresent(topic -> {
            throw requireNonNull(expected.get(topic)).ifDeleted().get();
        });
        attempt("commit", producer::commitTransaction);
        written.clear();
        messages = 0;
    }

    private Map<String, String> expected(Set<String> topics) {
        return topics.stream()
                .filter(expected::containsKey)
                .collect(Collectors.toMap(
                        topic -> topic,
                        topic -> requireNonNull(expected.get(topic)).id()));
    }

    void commitIfLarge() {
        if (messages >= MANY_MESSAGES || System.nanoTime() - begunAt > LONG.toNanos()) {
            commit();
        }
    }

    private void attempt(String purpose, Runnable work) {
        try {
            work.run();
        } catch (KafkaException | IllegalStateException e) {
            throw Objects.requireNonNullElseGet(
                    rejection.get(), () -> target.brokers().failure(purpose, e));
        }
    }

    @Override
    public void close() {
        // Until an open transaction is aborted, it holds back every consumer of its topics. A graceful close does that.
        boolean interrupted = Thread.interrupted();
        producer.close(Duration.ofSeconds(3));
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
