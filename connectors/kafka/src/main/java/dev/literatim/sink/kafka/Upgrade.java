package dev.literatim.sink.kafka;

import static java.util.Objects.requireNonNull;

import dev.literatim.catalog.StateJson;
import dev.literatim.catalog.TableState;
import dev.literatim.events.KeySpelling;
import dev.literatim.keyvalue.CommitRecord;
import dev.literatim.keyvalue.DirtyTables;
import dev.literatim.schema.TableName;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.kafka.common.acl.AclOperation;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Raises a pipeline from format 1, which recorded nothing of a topic but its table, and removed rows only with the
 * event "forget this table". Each topic is read once, to list its keys and to delete those that were to be forgotten.
 */
final class Upgrade {
    static final String NOTES = "topic/";

    private static final Logger LOG = LoggerFactory.getLogger(Upgrade.class);

    private final KafkaTarget target;
    private final KafkaStore store;
    private final Topics topics;
    private final Transactions transactions;
    /** The tables of which some tombstone may have missed its row, since partitions were added between the two. */
    private final Set<TableName> scattered = new HashSet<>();

    Upgrade(KafkaTarget target, KafkaStore store, Transactions transactions) {
        this.target = target;
        this.store = store;
        this.transactions = transactions;
        topics = store.topics();
    }

    void run() {
        CommitRecord head = CommitRecord.of(store);
        transactions.record(
                CommitRecord.KEY,
                StateJson.write(new CommitRecord(
                        StateJson.VERSION,
                        head.progress(),
                        head.scope(),
                        head.spools(),
                        head.unfinished(),
                        head.changes())));
        Map<TableName, TableState> tables = new HashMap<>();
        head.catalog(store).tables().stream()
                .filter(table -> table.phase() == TableState.Phase.LIVE || table.phase() == TableState.Phase.COPYING)
                .forEach(table -> tables.put(target.mapping().naming().table(table.name()), table));
        Set<Long> copyAgain = new HashSet<>(DirtyTables.of(store).tables());
        for (TableName name : store.list(NOTES, TableName.class)) {
            TableState table = tables.get(name);
            TopicState state = read(name, table, requireNonNull(head.progress()).sourceMillis());
            if (table != null && state.key() != null && (state.mixed() || scattered.contains(name))) {
                LOG.warn(
                        "{} has rows under keys or in partitions that are no longer theirs, so its table is copied again.",
                        target.topic(name));
                copyAgain.add(table.id());
                transactions.record(DirtyTables.KEY, StateJson.write(new DirtyTables(copyAgain)));
            }
            transactions.record(TopicState.KEYS + target.topic(name), StateJson.write(state));
            transactions.record(NOTES + target.topic(name), null);
            transactions.commit();
        }
        store.settle();
    }

    private TopicState read(TableName name, @Nullable TableState table, long millis) {
        // Under other options than the table was copied with, its rows' spelling is not known.
        boolean current =
                table != null && table.choices().equals(target.format().choicesFor(table.table()));
        KeySpelling key = table != null && current
                ? target.spelling().keySpelling(target.mapping().table(table.table()))
                : null;
        List<String> hidden = current ? target.hidingRules(name) : List.of();
        Topics.Topic topic = topics.find(target.topic(name)).orElse(null);
        TopicState unread = topic == null
                ? TopicState.unread(name, TopicState.NO_ID, 1, key, hidden)
                : TopicState.unread(name, topic.id(), topic.partitions(), key, hidden);
        if (topic == null || !topic.allows(AclOperation.READ)) {
            return unread;
        }
        LOG.info("Reading {} once, to list its keys.", topic.name());
        try (Reading reading = new Reading(topic, unread, millis)) {
            return reading.run();
        }
    }

    private final class Reading implements AutoCloseable {
        private final Topics.Topic topic;
        private final TopicState state;
        private final KeyList keys;
        private final HeldRows held = new HeldRows();
        private final PartitionReader reader = new PartitionReader(target.brokers());
        private final RowDeletes removal;
        private final PartitionSpread ofRows;
        private final PartitionSpread ofMessages;

        private boolean misspelled;
        private boolean keyless;

        Reading(Topics.Topic topic, TopicState state, long millis) {
            this.topic = topic;
            this.state = state;
            keys = new KeyList(target, topic.name());
            // The rows that were to be forgotten may be from before any rule.
            removal = new RowDeletes(
                    target, topic, state.from(state.floor(), state.key(), List.of()), transactions, millis);
            ofRows = new PartitionSpread(topic.partitions());
            ofMessages = new PartitionSpread(topic.partitions());
        }

        TopicState run() {
            transactions.commit();
            Topics.Topic list = transactions.keyList();
            long listedFrom = topics.ends(list).get(0);
            List<Long> ends = topics.ends(topic);
            for (int partition = 0; partition < topic.partitions(); partition++) {
                reader.seek(topic.partition(partition), 0);
                reader.readTo(ends.get(partition), message -> {
                    held.add(message);
                    ofMessages.add(message);
                });
            }
            if (ofMessages.mixed()) {
                scattered.add(state.table());
            }
            List<Long> starts = topics.starts(topic);
            held.drain(this::see);
            removal.send(reader);
            List<Long> floor = IntStream.range(0, topic.partitions())
                    .mapToObj(held::forgottenBefore)
                    .toList();
            boolean listed = !keyless
                    && IntStream.range(0, topic.partitions()).allMatch(one -> starts.get(one) <= floor.get(one));
            return new TopicState(
                    state.table(),
                    topic.id(),
                    ofRows.partitions(),
                    state.key(),
                    ofRows.mixed() || misspelled,
                    state.hidden(),
                    new TopicState.Mark(floor, listedFrom, listed ? list.id() : TopicState.NO_ID),
                    null,
                    "");
        }

        private void see(RowObservation row) {
            if (!row.keyed()) {
                keyless = true;
                return;
            }
            ofRows.add(row.row(), row.partition());
            if (row.offset() < held.forgottenBefore(row.partition())) {
                removal.add(row);
            } else {
                misspelled |= state.key() != null && !state.key().admits(row.row());
                transactions.send(keys.entry(row.row(), true));
                transactions.commitIfLarge();
            }
        }

        @Override
        public void close() {
            try (reader;
                    held) {
                removal.close();
            }
        }
    }
}
