package dev.literatim.sink.kafka;

import static java.util.stream.Collectors.joining;

import dev.literatim.config.UsageError;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.RetriableException;
import java.io.Serializable;
import java.net.URL;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.InvalidRecordException;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.errors.ApplicationRecoverableException;
import org.apache.kafka.common.errors.InvalidReplicationFactorException;
import org.apache.kafka.common.errors.InvalidTopicException;
import org.apache.kafka.common.errors.InvalidTxnStateException;
import org.apache.kafka.common.errors.OutOfOrderSequenceException;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.TransactionAbortableException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/** How to reach Kafka. The user's properties go to every client, and may hold secrets. */
record Brokers(String addresses, Map<String, String> properties) implements Serializable {
    /** The guarantees rest on these. */
    private static final Set<String> OURS = Set.of(
            "bootstrap.servers",
            "transactional.id",
            "enable.idempotence",
            "acks",
            "isolation.level",
            "group.id",
            "enable.auto.commit",
            "auto.offset.reset",
            "key.serializer",
            "value.serializer",
            "key.deserializer",
            "value.deserializer",
            "partitioner.class",
            "partitioner.ignore.keys");

    private static final Pattern URL = Pattern.compile("(?i)kafka://(([\\w.-]+|\\[[0-9a-f:]+])(:\\d{1,5})?,?)++/?");
    private static final int LARGEST_MESSAGE = 64 << 20;

    /** The longest that brokers allow by default, in milliseconds, since one source transaction must fit. */
    private static final int LONGEST_TRANSACTION = 900_000;

    public static Brokers parse(String url, Map<String, String> properties) {
        if (!URL.matcher(url).matches()) {
            throw new UsageError(
                    "--target is not of the form kafka://host:port,host:port. Give SASL and TLS settings with --kafka-property.");
        }
        for (String name : properties.keySet()) {
            if (OURS.contains(name)) {
                throw new UsageError("--kafka-property cannot set " + name + ", on which Literatim's guarantees rest.");
            }
            if (Stream.of(ProducerConfig.configNames(), ConsumerConfig.configNames())
                    .noneMatch(known -> known.contains(name))) {
                throw new UsageError("--kafka-property names " + name + ", which Kafka's clients do not know.");
            }
        }
        return new Brokers(
                Stream.of(url.substring("kafka://".length()).replace("/", "").split(","))
                        .map(host -> host.matches(".*:\\d+") ? host : host + ":9092")
                        .collect(joining(",")),
                Map.copyOf(properties));
    }

    private Map<String, Object> settings(Map<String, Object> usual) {
        Map<String, Object> settings = new HashMap<>(
                Map.of("bootstrap.servers", addresses, "enable.metrics.push", false, "metric.reporters", ""));
        settings.putAll(usual);
        settings.putAll(properties);
        return settings;
    }

    int transactionTimeout() {
        String given = properties.get("transaction.timeout.ms");
        return given != null && given.matches("\\d{1,9}") ? Integer.parseInt(given) : LONGEST_TRANSACTION;
    }

    boolean compresses() {
        return !properties.getOrDefault("compression.type", "none").equals("none");
    }

    Admin admin() {
        return call(
                "be reached",
                () -> Admin.create(settings(Map.of("default.api.timeout.ms", 15_000, "request.timeout.ms", 15_000))));
    }

    /** Without an id it is not transactional. */
    Producer<byte[], byte[]> producer(@Nullable String transactionalId) {
        Map<String, Object> usual = new HashMap<>(Map.of(
                "max.request.size",
                LARGEST_MESSAGE,
                "buffer.memory",
                LARGEST_MESSAGE,
                "batch.size",
                256 << 10,
                "linger.ms",
                5));
        if (transactionalId != null) {
            usual.putAll(Map.of("transactional.id", transactionalId, "transaction.timeout.ms", LONGEST_TRANSACTION));
        }
        return call(
                "be reached",
                () -> new KafkaProducer<>(settings(usual), new ByteArraySerializer(), new ByteArraySerializer()));
    }

    org.apache.kafka.clients.consumer.Consumer<byte[], byte[]> consumer() {
        return call(
                "be reached",
                () -> new KafkaConsumer<>(
                        settings(Map.of(
                                "isolation.level",
                                "read_committed",
                                "auto.offset.reset",
                                "earliest",
                                "default.api.timeout.ms",
                                15_000,
                                "allow.auto.create.topics",
                                false,
                                "fetch.max.wait.ms",
                                20)),
                        new ByteArrayDeserializer(),
                        new ByteArrayDeserializer()));
    }

    /** The purpose reads on from "Kafka could not". */
    <T> T call(String purpose, Callable<T> work) {
        try {
            return work.call();
        } catch (Refusal | RetriableException e) {
            throw e;
        } catch (Exception e) {
            throw failure(purpose, e);
        }
    }

    RuntimeException failure(String purpose, Exception thrown) {
        Throwable root = thrown;
        while (root.getCause() != null && !(root instanceof ApiException)) {
            root = root.getCause();
        }
        String message = "Kafka at " + addresses + " could not " + purpose + ": "
                + withoutSecrets(String.valueOf(root.getMessage()));
        if (root instanceof org.apache.kafka.common.errors.RetriableException
                || root instanceof InterruptedException
                || root instanceof ApplicationRecoverableException
                || root instanceof TransactionAbortableException
                || root instanceof OutOfOrderSequenceException
                || root instanceof InvalidTxnStateException) {
            return new RetriableException(
                    message
                            + "\nCheck the addresses in --target, that the brokers are running, and security.protocol in --kafka-property.",
                    root);
        }
        // The cause is left out, since it can repeat a part of sasl.jaas.config.
        return new Refusal(message + "\n" + remedy(root));
    }

    private static String remedy(Throwable cause) {
        if (cause instanceof RecordTooLargeException) {
            return "Raise max.message.bytes on the topic, or leave the large column out with --exclude-columns.";
        } else if (cause instanceof InvalidRecordException
                && String.valueOf(cause.getMessage()).contains("without key")) {
            return "The table has no key, so give its topic cleanup.policy=delete, and run again.";
        } else if (cause instanceof InvalidTopicException
                && String.valueOf(cause.getMessage()).contains("collides")) {
            return "Kafka takes a dot and an underscore for the same. Run once with the table left out by --exclude, and then give it another name with --rename.";
        } else if (cause instanceof PolicyViolationException || cause instanceof InvalidReplicationFactorException) {
            return "Create the topic yourself, with settings that the brokers allow, and run again.";
        }
        return "Nothing has been lost. Check --kafka-property and this user's rights, and run again.";
    }

    private String withoutSecrets(String message) {
        return properties.containsKey("sasl.jaas.config")
                        && message.matches("(?is).*(JAAS|Value not specified for key|control flag).*")
                ? "sasl.jaas.config is not of the form LoginModule required key=\"value\";"
                : message;
    }

    @Override
    public String toString() {
        return addresses;
    }
}
