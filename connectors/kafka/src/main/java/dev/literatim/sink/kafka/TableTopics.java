package dev.literatim.sink.kafka;

import static java.util.Objects.requireNonNull;

import dev.literatim.bytes.Cursor;
import dev.literatim.catalog.StateJson;
import dev.literatim.events.Abridged;
import dev.literatim.events.KeySpelling;
import dev.literatim.events.PastEvent;
import dev.literatim.events.Replacements;
import dev.literatim.mapping.Share;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BinaryOperator;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps each table's topic such that the last message of each key gives the table. A key stays in its partition for as
 * long as the topic exists, and rows without a key keep to the first, so that each row's events stay in order.
 *
 * <p>A topic that has been deleted is passed over, since {@link TopicCheck} stops the job until a new copy fills it.
 */
final class TableTopics implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(TableTopics.class);

    private final KafkaTarget target;
    private final Topics topics;
    private final Transactions transactions;
    private final TombstoneSweep sweep;
    private final Map<Share, TopicState> states = new HashMap<>();

    /** By topic, the last state that was recorded for it. */
    private final Map<String, TopicState> latest = new HashMap<>();

    private final Map<TableName, KeyList> lists = new HashMap<>();

    /** For each table that is being copied again, what its consumers held when that began. */
    private final Map<Share, LastMessages> held = new HashMap<>();

    /** By the names and ids of merged tables' topics. */
    private final Map<String, TopicShards> shards = new HashMap<>();

    TableTopics(KafkaTarget target, KafkaStore store, Transactions transactions) {
        this.target = target;
        this.transactions = transactions;
        topics = store.topics();
        sweep = new TombstoneSweep(target, topics, transactions, transactions.keyList());
        for (TopicState state : store.list(TopicState.KEYS, TopicState.class)) {
            String topic = target.topic(state.table());
            TopicState other = latest.get(topic);
            states.put(state.share(), state);
            // Shards that wait for a new copy may still name a topic that has been deleted and made again.
            if (other == null
                    || (!other.id().equals(state.id())
                            && topics.find(topic, state.id()).isPresent())) {
                remember(state);
            }
        }
    }

    private void remember(TopicState state) {
        String topic = target.topic(state.table());
        states.put(state.share(), state);
        latest.put(topic, state);
        transactions.name(topic, state.table());
        transactions.expect(topic, state.id(), () -> TopicCheck.deleted(topic, state.table()));
    }

    private void record(TopicState state) {
        Optional.ofNullable(held.remove(state.share())).ifPresent(LastMessages::close);
        remember(state);
        transactions.record(
                TopicState.KEYS + target.topic(state.table()) + (state.share().isWhole() ? "" : " " + state.shard()),
                StateJson.write(state));
    }

    private TopicState state(Share table) {
        return requireNonNull(states.get(table));
    }

    /** Empty if it has been deleted. */
    Optional<Topics.Topic> topic(Share table) {
        return states.containsKey(table)
                ? topics.find(target.topic(table.table()), state(table).id())
                : Optional.empty();
    }

    /**
     * A copied row goes out as an update of any that consumers hold under its key, so that they do not count it twice.
     */
    void load(Share table, Cursor rows) {
        TopicState state = state(table);
        TopicState.Mark began = state.copy();
        // An update must not repeat what a new rule hides.
        if (began == null
                || !TombstoneSweep.hasRowsBefore(state, began)
                || !state.hidden().containsAll(target.hidingRules(table.table()))) {
            send(table, rows);
            return;
        }
        LastMessages earlier = held.computeIfAbsent(table, unused -> sweep.lastMessages(topic(table), state, began));
        send(
                table,
                rows,
                (key, row) -> earlier.get(key)
                        .flatMap(PastEvent::read)
                        .filter(last -> last.added().isPresent())
                        .map(last -> Replacements.of(
                                table.table(), last, PastEvent.read(row).orElseThrow()))
                        .orElse(row));
    }

    void send(Share table, Cursor messages) {
        send(table, messages, (key, value) -> value);
    }

    /** The function gives what is sent in place of a key's value. */
    private void send(Share table, Cursor messages, BinaryOperator<byte[]> replacement) {
        KeyList keys = lists.computeIfAbsent(table.table(), name -> new KeyList(target, target.topic(name)));
        String topic = keys.topic();
        int partitions = state(table).partitions();
        List<Header> headers = TopicShards.headers(target, table);
        Abridged abridgedKeys = new Abridged();
        Abridged abridgedValues = new Abridged();
        byte[] last = null;
        boolean present = false;
        while (messages.hasMore()) {
            byte[] key = abridgedKeys.complete(messages.sized().rest());
            byte[] value = replacement.apply(
                    key, abridgedValues.complete(messages.sized().rest()));
            if (key.length == 0) {
                transactions.send(new ProducerRecord<>(topic, 0, null, value));
                continue;
            }
            // A delete and its tombstone need one entry.
            if (last != null && !Arrays.equals(last, key)) {
                transactions.send(keys.entry(last, present));
            }
            last = key;
            present = value.length > 0;
            transactions.send(new ProducerRecord<>(
                    topic, TopicState.partitionOf(key, partitions), key, present ? value : null, headers));
        }
        if (last != null) {
            transactions.send(keys.entry(last, present));
        }
    }

    /** For a table that is empty, or that is taken in without a copy. */
    void create(Table table, long millis) {
        Topics.Topic topic = open(table, false, millis);
        TopicState state = state(Share.of(table));
        if (target.streamOnly() && TombstoneSweep.hasRowsBefore(state, sweep.now(topic))) {
            record(state.joinedBy(target.spelling().keySpelling(table)));
        } else {
            restart(topic, table, millis);
        }
    }

    /**
     * Rows that the copy sends again update themselves, and the others are removed at its end. Where that cannot be
     * relied on, all are removed now: a late delete under an old key would take a new row from a consumer that goes by
     * the row's values.
     */
    void beginCopy(Table table, boolean owned, long millis) {
        Topics.Topic topic = open(table, owned, millis);
        TopicState state = state(Share.of(table));
        if (state.mixed() || !target.spelling().keySpelling(table).equals(state.key()) || !sweep.listed(state)) {
            restart(topic, table, millis);
        } else {
            record(state.copyingFrom(sweep.now(topic), target.hidingRules(table.name())));
        }
    }

    void finishCopy(Topics.Topic topic, Share table, long millis) {
        TopicState state = state(table);
        TopicState.Mark began = state.copy();
        if (began != null) {
            if (!sweep.before(topic, state, began, millis).isEmpty()) {
                LOG.warn(
                        "Both {} and {} lost messages during the copy, so rows that are gone may have got no delete.",
                        topic.name(),
                        target.keysTopic());
            }
            record(state.from(began, state.key(), target.hidingRules(table.table())));
        }
    }

    void empty(Share table, long millis) {
        topic(table).ifPresent(topic -> {
            TopicState state = state(table);
            sweep.all(topic, state, millis);
            record(state.from(sweep.now(topic), state.key(), target.hidingRules(table.table())));
        });
    }

    private void restart(Topics.Topic topic, Table table, long millis) {
        TopicState state = state(Share.of(table));
        KeySpelling key = target.spelling().keySpelling(table);
        sweep.all(topic, state, millis);
        record(state.from(sweep.now(topic), key, target.hidingRules(table.name())));
    }

    /** Lets a shard into a topic that others may have written to. Returns whether that may have rows of the shard. */
    private boolean admit(Topics.Topic topic, Share share, boolean joins, long millis) {
        transactions.commit();
        TopicShards found = shards.computeIfAbsent(
                        topic.name() + " " + topic.id(), unused -> new TopicShards(target, topics))
                .look(topic);
        found.requireFree(topic, share, joins);
        if (!joins && found.hasOnlyUnsharded() && !target.streamOnly()) {
            // No shard's sweep would reach these rows.
            sweep.all(topic, TopicState.unread(share.table(), topic.id(), topic.partitions(), null, List.of()), millis);
            return false;
        }
        return found.has(share) || (!joins && target.overwrite());
    }

    private Topics.Topic open(Table definition, boolean owned, long millis) {
        TableName table = definition.name();
        String name = target.topic(table);
        Share share = Share.of(definition);
        TopicState known = states.get(share);
        TopicState sibling = latest.get(name);
        if (sibling != null && !sibling.table().equals(table)) {
            throw TopicCheck.shared(name);
        }
        Optional<Topics.Topic> same = topic(share);
        if (same.isPresent()) {
            return same.get();
        }
        Topics.Topic topic = topics.create(Topics.Plan.withDefaults(name));
        boolean joins = sibling != null && topic.is(sibling.id());
        boolean used = !joins && topics.hasMessages(topic);
        boolean returns = owned && known != null;
        if (!returns && (used || joins) && TopicShards.mayShare(target, topic, share)) {
            used = admit(topic, share, joins, millis);
        } else if (!returns && used && !target.overwrite()) {
            throw TopicCheck.foreign(name, share);
        }
        int partitions = joins
                ? requireNonNull(sibling).partitions()
                : used
                        ? PartitionSpread.partitionsToKeep(
                                target.brokers(),
                                topics,
                                topic,
                                target.spelling().keySpelling(definition))
                        : topic.partitions();
        if (known == null) {
            TopicState.Mark floor = used ? TopicState.Mark.UNLISTED : sweep.now(topic);
            remember(new TopicState(table, topic.id(), partitions, null, used, List.of(), floor, null, share.shard()));
        } else {
            // Consumers still hold the rows of the topic that was deleted.
            TopicState.Mark floor = known.floor().at(Collections.nCopies(topic.partitions(), -1L));
            remember(new TopicState(
                    table,
                    topic.id(),
                    partitions,
                    known.key(),
                    used || known.mixed(),
                    known.hidden(),
                    floor,
                    null,
                    share.shard()));
        }
        // The topic is the pipeline's before any delete of a sweep is committed to it.
        record(state(share));
        return topic;
    }

    @Override
    public void close() {
        held.values().forEach(LastMessages::close);
    }
}
