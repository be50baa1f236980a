package dev.literatim.sink.kafka;

import dev.literatim.events.Deletes;
import dev.literatim.events.KeySpelling;
import dev.literatim.events.PastEvent;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;

/**
 * Collects the rows of one topic that are gone, and sends a delete for each, with a tombstone if it has a key. It reads
 * each row's last message again for that, so that no value has to be held. It commits as it goes: after a crash the
 * topic shows which rows are left.
 */
final class RowDeletes implements AutoCloseable {
    private final ExternalSort rows = new ExternalSort(RowObservation.BY_OFFSET);
    private final Topics.Topic topic;
    private final TopicState state;
    private final Transactions transactions;
    private final KeyList keys;
    private final Deletes deletes;
    private final boolean showsValues;
    private final Set<Integer> incomplete = new TreeSet<>();
    private long sent;

    RowDeletes(KafkaTarget target, Topics.Topic topic, TopicState state, Transactions transactions, long epochMillis) {
        this.topic = topic;
        this.state = state;
        this.transactions = transactions;
        keys = new KeyList(target, topic.name());
        deletes = new Deletes(target.spelling(), state.table(), epochMillis);
        // A delete must not repeat what a new rule hides.
        showsValues = state.hidden().containsAll(target.hidingRules(state.table()));
    }

    void add(RowObservation row) {
        if (row.keyed() || (row.copies() > 0 && showsValues)) {
            rows.add(row);
        } else {
            incomplete.add(row.partition());
        }
    }

    /** The partitions in which some row without a key cannot be given its delete. Its fellows then get none. */
    Set<Integer> incomplete() {
        return incomplete;
    }

    /** Returns how many rows it has removed. */
    long send(PartitionReader reader) {
        rows.drain(row -> {
            if (row.keyed()) {
                removeKey(row, lastMessage(row, reader));
            } else if (!incomplete.contains(row.partition())) {
                removeCopies(row, lastMessage(row, reader));
            }
        });
        return sent;
    }

    private Optional<ConsumerRecord<byte[], byte[]>> lastMessage(RowObservation row, PartitionReader reader) {
        return row.offset() < 0 ? Optional.empty() : reader.read(topic.partition(row.partition()), row.offset());
    }

    private void removeKey(RowObservation row, Optional<ConsumerRecord<byte[], byte[]>> last) {
        byte[] key = row.row();
        KeySpelling spelling = state.key();
        Optional<byte[]> delete = last.isPresent()
                ? PastEvent.read(last.get().value())
                        .flatMap(event -> showsValues ? deletes.ofRow(event) : deletes.ofKey(key, event))
                : spelling == null ? Optional.empty() : deletes.ofKey(key, spelling);
        delete.ifPresent(event -> transactions.send(new ProducerRecord<>(topic.name(), row.partition(), key, event)));
        transactions.send(new ProducerRecord<>(topic.name(), row.partition(), key, null));
        if (row.partition() == TopicState.partitionOf(key, state.partitions())) {
            transactions.send(keys.entry(key, false));
        }
        sent++;
        transactions.commitIfLarge();
    }

    private void removeCopies(RowObservation row, Optional<ConsumerRecord<byte[], byte[]>> last) {
        Optional<byte[]> delete =
                last.map(ConsumerRecord::value).flatMap(PastEvent::read).flatMap(deletes::ofRow);
        if (delete.isEmpty()) {
            incomplete.add(row.partition());
        }
        for (long copy = 0; delete.isPresent() && copy < row.copies(); copy++, sent++) {
            transactions.send(new ProducerRecord<>(topic.name(), row.partition(), null, delete.get()));
            transactions.commitIfLarge();
        }
    }

    @Override
    public void close() {
        rows.close();
    }
}
