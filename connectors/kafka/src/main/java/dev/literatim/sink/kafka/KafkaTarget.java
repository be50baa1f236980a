package dev.literatim.sink.kafka;

import dev.literatim.catalog.Catalog;
import dev.literatim.catalog.StateJson;
import dev.literatim.catalog.TableFilter;
import dev.literatim.connector.ControlRecord;
import dev.literatim.connector.Finding;
import dev.literatim.connector.Removal;
import dev.literatim.connector.TargetCheck;
import dev.literatim.encode.Format;
import dev.literatim.events.EventFormat;
import dev.literatim.keyvalue.CommitRecord;
import dev.literatim.keyvalue.DataWriter;
import dev.literatim.keyvalue.KeyValueRemoval;
import dev.literatim.keyvalue.KeyValueStore;
import dev.literatim.keyvalue.KeyValueTarget;
import dev.literatim.keyvalue.LeaseRecord;
import dev.literatim.keyvalue.RecordKeys;
import dev.literatim.mapping.ColumnPattern;
import dev.literatim.mapping.Mapping;
import dev.literatim.mapping.Naming;
import dev.literatim.schema.Collator;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.TableName;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Kafka as a target.
 *
 * @param prefix comes before {@code db.table} in each topic's name
 * @param streamOnly tables are taken in without a copy, so the rows that their topics have already must stay
 */
record KafkaTarget(
        Brokers brokers,
        EventFormat spelling,
        @Override Mapping mapping,
        TableFilter filter,
        @Override String pipeline,
        String prefix,
        boolean overwrite,
        boolean streamOnly)
        implements KeyValueTarget {
    private static final int LONGEST_NAME = 249;

    /** Also the transactional id. */
    String controlTopic() {
        return "literatim." + pipeline + ".control";
    }

    String spoolTopic() {
        return "literatim." + pipeline + ".spool";
    }

    String keysTopic() {
        return "literatim." + pipeline + ".keys";
    }

    String schemaTopic() {
        return "literatim." + pipeline + ".schema";
    }

    String topic(TableName table) {
        String name = prefix + table;
        if (name.length() > LONGEST_NAME) {
            throw new Refusal(
                    "'" + name
                            + "' is too long for the name of a topic.\nShorten --topic-prefix. If the pipeline has written to other topics, start again under another --name.");
        }
        return name;
    }

    /** Those that may hide a column of the table, which is given by its name here. None shows a secret. */
    List<String> hidingRules(TableName table) {
        boolean renamed = !mapping.naming().equals(Naming.SAME);
        Predicate<ColumnPattern> applies =
                columns -> renamed || new ColumnPattern(columns.tables(), "*", columns.typed()).matches(table, "");
        return Stream.concat(
                        mapping.leftOut().stream().filter(applies).map(ColumnPattern::toString),
                        mapping.masks().stream()
                                .filter(mask -> applies.test(mask.columns()))
                                .map(mask -> mask.columns() + "=" + mask))
                .toList();
    }

    @Override
    public Format format() {
        return mapping.over(spelling);
    }

    @Override
    public String description() {
        return "Kafka at " + brokers;
    }

    /** The control topic goes last. The topic of schema events is data, like those of the tables. */
    @Override
    public Removal openRemoval() {
        KafkaStore store = new KafkaStore(brokers, controlTopic());
        return new KeyValueRemoval(
                store,
                () -> Stream.of(spoolTopic(), keysTopic(), controlTopic())
                        .filter(topic -> store.topics().find(topic).isPresent())
                        .map(topic -> new Removal.Step(
                                "Delete the topic " + topic,
                                () -> store.topics().delete(topic)))
                        .toList());
    }

    @Override
    public KeyValueStore openStore() {
        return new KafkaStore(brokers, controlTopic());
    }

    void requireSamePrefix(KafkaStore store) {
        String earlier = store.get(KafkaStore.OLDEST, String.class).orElse(prefix);
        if (!earlier.equals(prefix)
                && !(store.list(TopicState.KEYS).isEmpty()
                        && store.list(Upgrade.NOTES).isEmpty())) {
            throw new Refusal("The pipeline '" + pipeline + "' writes to topics with the prefix '" + earlier
                    + "'.\nGive that as --topic-prefix, or start again under another --name.");
        }
    }

    /** A takeover finishes an open change before it compares the options, and would do so on the wrong topics. */
    private void requireSameNames(KafkaStore store) {
        CommitRecord head = CommitRecord.of(store);
        if (head.unfinished() != null) {
            mapping.naming()
                    .requireAs(
                            store.get(RecordKeys.note(ControlRecord.Options.class), ControlRecord.Options.class)
                                    .map(ControlRecord.Options::naming)
                                    .orElse(Naming.SAME),
                            head.catalog(store).tables().stream()
                                    .filter(table -> filter.includes(table.name()))
                                    .toList());
        }
    }

    @Override
    public void claim(KeyValueStore opened, LeaseRecord seen, LeaseRecord next) {
        KafkaStore store = (KafkaStore) opened;
        requireSamePrefix(store);
        requireSameNames(store);
        if (seen.epoch() == 0) {
            store.topics().requireTransactionLog();
        }
        new TopicCheck(this, store).requireIntact();
        OwnTopics.of(this).forEach(store.topics()::create);
        try (Transactions transactions = new Transactions(this, store, seen.epoch())) {
            if (!store.get(KafkaStore.OLDEST, String.class).equals(Optional.of(prefix))) {
                transactions.record(KafkaStore.OLDEST, StateJson.write(prefix));
            }
            transactions.record(LeaseRecord.KEY, StateJson.write(next));
            transactions.commit();
            if (!store.list(Upgrade.NOTES).isEmpty()) {
                new Upgrade(this, store, transactions).run();
            }
        }
    }

    @Override
    public Runnable watch(KeyValueStore store, LeaseRecord claim) {
        return new TopicCheck(this, (KafkaStore) store).watch();
    }

    @Override
    public DataWriter openDataWriter(KeyValueStore store, long epoch, Catalog catalog, Collator collator) {
        return new KafkaWriter(this, (KafkaStore) store, epoch);
    }

    @Override
    public void check(TargetCheck check) {
        TopicReview.Result result = TopicReview.of(this, check.tables());
        result.problems().forEach(text -> check.findings().add(Finding.problem(text)));
        result.warnings().forEach(text -> check.findings().add(Finding.of(Finding.Level.WARNING, text)));
        result.unknowns().forEach(text -> check.findings().add(Finding.of(Finding.Level.UNKNOWN, text)));
        check.largestRows().putAll(result.largestMessages());
    }
}
