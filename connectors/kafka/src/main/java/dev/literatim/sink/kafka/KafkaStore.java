package dev.literatim.sink.kafka;

import static java.util.Objects.requireNonNull;

import dev.literatim.keyvalue.KeyValueStore;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.RetriableException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.LongSupplier;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/** The records in the control topic, of which it keeps the latest in memory. */
final class KafkaStore implements KeyValueStore {
    /** The key of the first record that a pipeline writes, and so of the first that retention would remove. */
    static final String OLDEST = "prefix";

    private final Brokers brokers;
    private final String name;
    private final Topics topics;
    private final Parts parts = new Parts();
    private final TreeMap<String, byte[]> values = new TreeMap<>();
    private Topics.@Nullable Topic topic;
    private @Nullable PartitionReader reader;
    private @Nullable Producer<byte[], byte[]> producer;

    KafkaStore(Brokers brokers, String name) {
        this.brokers = brokers;
        this.name = name;
        topics = new Topics(brokers);
    }

    /** For as long as this store is open. */
    Topics topics() {
        return topics;
    }

    /** As it was when it was first found. Empty for a new pipeline. */
    Optional<Topics.Topic> topic() {
        if (topic == null) {
            topics.find(name).ifPresent(this::open);
        }
        return Optional.ofNullable(topic);
    }

    private void open(Topics.Topic found) {
        long start = topics.starts(found).get(0);
        topic = found;
        reader = new PartitionReader(brokers);
        reader.seek(found.partition(0), start);
        if (start > 0 && get(OLDEST).isEmpty()) {
            throw lost("has lost records, which a cleanup.policy other than compact lets happen");
        }
    }

    private Refusal lost(String how) {
        return new Refusal(
                        "The topic " + name + ", which holds the pipeline's position, " + how
                                + ".\nDelete what there is of it, and run again with --overwrite, which copies every table again.")
                .aboutPipeline();
    }

    Refusal deleted() {
        return lost("has been deleted");
    }

    /** A producer would have the brokers create the topic again, empty and with their default settings. */
    void requireSameTopic() {
        if (topic().flatMap(found -> topics.find(name, found.id())).isEmpty()) {
            throw deleted();
        }
    }

    /**
     * A commit shows a moment after it has returned. This waits until everything that has been written so far is
     * decided.
     */
    void settle() {
        readTo(() -> topics.ends(requireNonNull(topic)).get(0));
    }

    private void readCommitted() {
        readTo(() -> requireNonNull(reader).committedEnd());
    }

    private void readTo(LongSupplier end) {
        if (topic().isPresent()) {
            try {
                requireNonNull(reader).readTo(end.getAsLong(), message -> parts.accept(message, this::keep));
            } catch (RetriableException e) {
                requireSameTopic();
                throw e;
            }
        }
    }

    private void keep(String key, byte @Nullable [] value) {
        values.compute(key, (unused, former) -> value);
    }

    @Override
    public Optional<byte[]> get(String key) {
        readCommitted();
        return Optional.ofNullable(values.get(key));
    }

    @Override
    public List<byte[]> list(String prefix) {
        readCommitted();
        return List.copyOf(values.subMap(prefix, prefix + Character.MAX_VALUE).values());
    }

    @Override
    public void put(String key, byte @Nullable [] value) {
        requireSameTopic();
        if (producer == null) {
            producer = brokers.producer(null);
        }
        for (ProducerRecord<byte[], byte[]> part : Parts.of(name, key, value)) {
            brokers.call(
                    "take a record for " + name,
                    () -> requireNonNull(producer).send(part).get());
        }
        keep(key, value);
    }

    @Override
    public void close() {
        try (topics;
                PartitionReader unused = reader) {
            if (producer != null) {
                producer.close(Duration.ZERO);
            }
        }
    }
}
