package dev.literatim.sink.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.literatim.bytes.Cursor;
import dev.literatim.catalog.CatalogChange;
import dev.literatim.catalog.StateJson;
import dev.literatim.catalog.Step;
import dev.literatim.catalog.TableState;
import dev.literatim.events.EventFormat;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.TableName;
import dev.literatim.sink.stored.Head;
import dev.literatim.sink.stored.Outlet;
import dev.literatim.sink.stored.Store;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Sends each table's events to its topic. A table without a key keeps to the first partition, so that its events stay
 * in order.
 */
final class KafkaOutlet implements Outlet {
    /** A compacted topic takes no message without a key, and no row has this one. */
    private static final byte[] WHOLE_TABLE = "{}".getBytes(UTF_8);

    private final KafkaTarget target;
    private final KafkaStore store;
    private final Transactions transactions;
    private final Topics topics;
    private final Map<TableName, String> names = new HashMap<>();
    private boolean spooled = true;

    KafkaOutlet(KafkaTarget target, Store store, long epoch) {
        this.target = target;
        this.store = (KafkaStore) store;
        transactions = new Transactions(target, store, epoch);
        topics = new Topics(target.brokers());
    }

    @Override
    public void apply(TableState table, Cursor messages) {
        String topic = names.computeIfAbsent(table.name(), target::topic);
        while (messages.hasMore()) {
            byte[] key = messages.sized().rest();
            byte[] value = messages.sized().rest();
            transactions.send(
                    key.length == 0
                            ? new ProducerRecord<>(topic, 0, null, value)
                            : new ProducerRecord<>(topic, key, value.length == 0 ? null : value));
        }
    }

    @Override
    public void load(TableState table, Cursor rows) {
        apply(table, rows);
    }

    @Override
    public void spool(long copy, long part, byte[] segments) {
        spooled = true;
        Parts.of(target.spoolTopic(), Long.toString(copy), segments).forEach(transactions::send);
    }

    @Override
    public void replay(long copy, long parts, Consumer<byte[]> segments) {
        if (parts == 0) {
            return;
        }
        AtomicLong found = new AtomicLong();
        try (TopicReader reader = new TopicReader(target.brokers(), target.spoolTopic())) {
            reader.readTo(
                    topics.offset(new TopicPartition(target.spoolTopic(), 0), OffsetSpec.latest()), (key, part) -> {
                        if (key.equals(Long.toString(copy))) {
                            found.incrementAndGet();
                            segments.accept(requireNonNull(part));
                        }
                    });
        }
        if (found.get() != parts) {
            throw new Refusal(
                    "The topic " + target.spoolTopic()
                            + " has lost changes that were waiting for a copy.\nSet its retention.ms to -1, and start again under another --name with --overwrite.");
        }
    }

    @Override
    public void take(Head head, CatalogChange change, Consumer<Step.FinishCopy> finishing) {
        long millis = requireNonNull(head.progress()).sourceMillis();
        store.settle();
        for (Step step : change.steps()) {
            if (step instanceof Step.Create create) {
                open(create.table().name(), false, millis);
            } else if (step instanceof Step.BeginCopy begin) {
                begin.tables().forEach(table -> open(table.name(), table.shadow(), millis));
            } else if (step instanceof Step.Rename rename) {

                rename.moves().forEach(move -> open(move.to(), false, millis));
            } else if (step instanceof Step.FinishCopy finish) {
                finishing.accept(finish);
            }
            step.emptied().forEach(table -> truncate(table, millis));
            for (EventFormat.Notice notice : target.spelling().definitions(step, change::definition, millis)) {
                topics.create(target.schemaTopic(), 1, Map.of("retention.ms", "-1"));
                transactions.send(new ProducerRecord<>(
                        target.schemaTopic(), 0, notice.table().toString().getBytes(UTF_8), notice.event()));
            }
        }
    }

    /** The topic outlives its table, so a note says that its messages are this pipeline's. */
    private void open(TableName table, boolean owned, long millis) {
        String topic = target.topic(table);
        String note = "topic/" + topic;
        TableName holder = store.get(note, TableName.class).orElse(null);
        if (holder != null && !holder.equals(table)) {
            throw new Refusal("Two tables would share the topic " + topic + ". Give one another name with --rename.");
        }
        if (holder == null) {
            if (!owned && topics.hasMessages(topic)) {
                if (!target.overwrite()) {
                    throw new Refusal(
                            "The topic " + topic
                                    + " has messages that this pipeline did not write.\nDelete it, give a --topic-prefix, or pass --overwrite to write after them. To resume an earlier pipeline, give its --name.");
                }
                truncate(table, millis);
            }
            store.put(note, StateJson.write(table));
        }
        topics.create(topic, null, Map.of());
    }

    private void truncate(TableName table, long millis) {
        byte[] event = target.spelling().truncation(table, millis).event();
        topics.partitions(target.topic(table))
                .forEach(partition -> transactions.send(
                        new ProducerRecord<>(partition.topic(), partition.partition(), WHOLE_TABLE, event)));
    }

    @Override
    public void commit(Map<String, byte @Nullable []> records, Head head) {
        records.forEach(transactions::record);
        transactions.record(Head.KEY, StateJson.write(head));
        transactions.commit();
        if (spooled && head.spools().isEmpty()) {
            spooled = false;
            topics.empty(new TopicPartition(target.spoolTopic(), 0));
        }
    }

    @Override
    public Duration patience() {
        return Duration.ofMillis(20);
    }

    @Override
    public Duration stride() {
        return Duration.ofSeconds(1);
    }

    @Override
    public void close() {
        try (topics) {
            transactions.close();
        }
    }
}
