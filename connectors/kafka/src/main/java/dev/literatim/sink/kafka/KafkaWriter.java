package dev.literatim.sink.kafka;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.literatim.bytes.Cursor;
import dev.literatim.catalog.SchemaOperation;
import dev.literatim.catalog.StateJson;
import dev.literatim.catalog.TableState;
import dev.literatim.engine.SchemaChange;
import dev.literatim.engine.SchemaOperationHandler;
import dev.literatim.engine.SpoolReplay;
import dev.literatim.events.EventFormat;
import dev.literatim.events.MessageKeys;
import dev.literatim.keyvalue.CommitRecord;
import dev.literatim.keyvalue.DataWriter;
import dev.literatim.keyvalue.DirtyTables;
import dev.literatim.keyvalue.Histories;
import dev.literatim.mapping.Share;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.TableName;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/** Sends each table's events to its topic, and the changes that wait for a copy to the spool's. */
final class KafkaWriter implements DataWriter {
    private static final String TAKEN = "taken";

    private final KafkaTarget target;
    private final KafkaStore store;
    private final Topics topics;
    private final Transactions transactions;
    private final TableTopics tables;
    /** The tables of the copy that is being finished, and those of them whose topics have been deleted. */
    private List<TableName> finishing = List.of();

    private final Set<TableName> withoutTopic = new HashSet<>();
    private final Set<Long> refused = new HashSet<>();
    private boolean spooled = true;

    /**
     * A sweep commits in the middle of a change. The operations that were committed with it must not be taken again.
     */
    record Taken(long change, @JsonProperty("steps") int operations) {}

    KafkaWriter(KafkaTarget target, KafkaStore store, long epoch) {
        this.target = target;
        this.store = store;
        topics = store.topics();
        transactions = new Transactions(target, store, epoch);
        try {
            tables = new TableTopics(target, store, transactions);
        } catch (RuntimeException e) {
            transactions.close();
            throw e;
        }
    }

    @Override
    public void apply(TableState table, Cursor messages) {
        if (!withoutTopic.contains(table.name())) {
            tables.send(shareOf(table), messages);
        }
    }

    private Share shareOf(TableState table) {
        return target.mapping().naming().merges().isEmpty() ? Share.whole(table.name()) : Share.of(table.table());
    }

    @Override
    public void load(TableState table, Cursor rows) {
        tables.load(shareOf(table), rows);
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
        Parts joined = new Parts();
        BiConsumer<String, byte @Nullable []> ofThisCopy = (key, part) -> {
            if (key.equals(Long.toString(copy))) {
                found.incrementAndGet();
                segments.accept(requireNonNull(part));
            }
        };
        Topics.Topic spool = topics.create(OwnTopics.spool(target));
        try (PartitionReader reader = new PartitionReader(target.brokers())) {
            reader.seek(spool.partition(0), topics.starts(spool).get(0));
            reader.readTo(topics.ends(spool).get(0), message -> joined.accept(message, ofThisCopy));
        }
        if (found.get() != parts && !TopicCheck.requested(target, store).containsAll(finishing)) {
            throw new Refusal("The topic " + target.spoolTopic()
                    + " has lost changes that were waiting for a copy.\nSet its retention.ms to -1, and run: literatim recopy "
                    + finishing.stream().map(TableName::toString).collect(joining(" ")));
        }
    }

    @Override
    public void take(CommitRecord head, SchemaChange change, Histories histories) {
        long millis = requireNonNull(head.progress()).sourceMillis();
        store.settle();
        int taken = store.get(TAKEN, Taken.class)
                .filter(earlier -> earlier.change() == head.changes())
                .map(Taken::operations)
                .orElse(0);
        List<SchemaOperation> operations = change.edits().operations();
        operations.subList(0, taken).forEach(change::passOver);
        for (int i = taken; i < operations.size(); i++) {
            SchemaOperation operation = operations.get(i);
            if (i > taken) {
                transactions.record(TAKEN, StateJson.write(new Taken(head.changes(), i)));
            }
            String shard = target.mapping().naming().shardOf(change.inSource(i));
            change.take(operation, new TopicOperations(head, shard, millis));
            for (EventFormat.Notice notice :
                    target.spelling().definitions(operation, shard, change.edits()::definition, millis)) {
                topics.create(OwnTopics.schema(target));
                transactions.send(new ProducerRecord<>(
                        target.schemaTopic(),
                        0,
                        MessageKeys.ofSchemaEvent(target.spelling().envelope(), notice.table()),
                        notice.event()));
            }
        }
    }

    /** Within an operation, whatever must not be sent twice comes after the last sweep. */
    private final class TopicOperations implements SchemaOperationHandler.OfEvents {
        private final CommitRecord head;
        private final String shard;
        private final long millis;

        TopicOperations(CommitRecord head, String shard, long millis) {
            this.shard = shard;
            this.head = head;
            this.millis = millis;
        }

        @Override
        public void emptied(TableName table) {
            tables.empty(new Share(table, shard), millis);
        }

        @Override
        public void create(SchemaOperation.Create operation) {
            unlessLeftOut(head, operation.table().name(), () -> tables.create(operation.table(), millis));
        }

        /** A table that takes another's name is copied again, which replaces the other's rows. */
        @Override
        public void rename(SchemaOperation.Rename operation) {
            operation.moves().stream()
                    .map(SchemaOperation.Rename.Move::from)
                    .filter(name -> operation.moves().stream()
                            .noneMatch(move -> move.to().equals(name)))
                    .forEach(this::emptied);
        }

        @Override
        public void beginCopy(SchemaOperation.BeginCopy operation) {
            for (TableState table : operation.tables()) {
                unlessLeftOut(head, table.name(), () -> tables.beginCopy(table.table(), table.shadow(), millis));
            }
        }

        @Override
        public void finishCopy(SchemaOperation.FinishCopy operation, SpoolReplay replay) {
            finishing = operation.tables().stream().map(TableState::name).toList();
            finishing.forEach(table -> tables.topic(new Share(table, shard))
                    .ifPresentOrElse(
                            topic -> tables.finishCopy(topic, new Share(table, shard), millis),
                            () -> withoutTopic.add(table)));
            replay.byTable(KafkaWriter.this::apply);
            withoutTopic.clear();
        }
    }

    /**
     * A change that was begun is finished before new options count, so a refused table would stop even a run that
     * excludes it. Should that run end before it has forgotten the table, the next copies it again.
     */
    private void unlessLeftOut(CommitRecord head, TableName name, Runnable opening) {
        try {
            opening.run();
        } catch (Refusal e) {
            refused.add(requireNonNull(head.unfinished()).changed().stream()
                    .filter(table -> !target.filter().includes(table.name())
                            && target.mapping().naming().table(table.name()).equals(name))
                    .findFirst()
                    .orElseThrow(() -> e)
                    .id());
            refused.addAll(DirtyTables.of(store).tables());
            transactions.record(DirtyTables.KEY, StateJson.write(new DirtyTables(refused)));
        }
    }

    @Override
    public void commit(Map<String, byte @Nullable []> records, CommitRecord head) {
        records.forEach(transactions::record);
        transactions.record(CommitRecord.KEY, StateJson.write(head));
        transactions.commit();
        if (spooled && head.spools().isEmpty()) {
            spooled = false;
            topics.find(target.spoolTopic()).filter(topics::hasMessages).ifPresent(topics::empty);
        }
    }

    @Override
    public Duration linger() {
        return Duration.ofMillis(20);
    }

    @Override
    public Duration commitInterval() {
        return Duration.ofSeconds(1);
    }

    @Override
    public void close() {
        try (tables) {
            transactions.close();
        }
    }
}
