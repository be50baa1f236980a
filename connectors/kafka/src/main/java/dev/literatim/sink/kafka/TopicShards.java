package dev.literatim.sink.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.literatim.catalog.StateJson;
import dev.literatim.events.MessageKeys;
import dev.literatim.mapping.Naming;
import dev.literatim.mapping.Share;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.ShapedColumns;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.jspecify.annotations.Nullable;

/**
 * Which shards have messages in a merged table's topic, whoever sent them. Pipelines may share such a topic, since each
 * takes back only its own shards' rows. Each look reads on from the last.
 */
final class TopicShards {
    private static final String SENDER = "literatim.pipeline";
    private static final Pattern IN_KEY = Pattern.compile(ShapedColumns.SHARD_NAME + "\":(\"(?:[^\"\\\\]|\\\\.)*+\")");

    private final KafkaTarget target;
    private final Topics topics;
    private final Set<String> shards = new HashSet<>();
    private final Map<Integer, Long> read = new HashMap<>();
    private boolean unsharded;

    TopicShards(KafkaTarget target, Topics topics) {
        this.target = target;
        this.topics = topics;
    }

    /** Two servers' shards may have the same usual name, so a pipeline shares a topic only if it names its own. */
    static boolean mayShare(KafkaTarget target, Topics.Topic topic, Share share) {
        return !share.isWhole()
                && topic.allows(AclOperation.READ)
                && (target.overwrite() || !target.mapping().naming().shardName().equals(Naming.SAME.shardName()));
    }

    /** The headers of a table's messages. A shard's say whose they are. */
    static List<Header> headers(KafkaTarget target, Share share) {
        return share.isWhole()
                ? List.of()
                : List.of(new RecordHeader(SENDER, target.pipeline().getBytes(UTF_8)));
    }

    /** Two pipelines can both find a shard free, if it has no rows yet or they start at once. */
    static void requireOwn(KafkaTarget target, TopicState state, ConsumerRecord<byte[], byte[]> message) {
        Header header = message.headers().lastHeader(SENDER);
        String sender = header == null ? target.pipeline() : new String(header.value(), UTF_8);
        boolean takenOver =
                target.overwrite() || state.mixed() || state.floor().listId().equals(TopicState.NO_ID);
        if (!sender.equals(target.pipeline()) && !takenOver) {
            throw new Refusal(
                    "The pipeline '%s' also writes %s to the topic %s, and its rows would be deleted now.%nIf it reads another server, start again under another --name, with a --shard-name of its own. To replace those rows, stop that pipeline and pass --overwrite."
                            .formatted(
                                    sender,
                                    state.share().isWhole() ? "rows" : "the shard '" + state.shard() + "'",
                                    message.topic()));
        }
    }

    /** The caller must have no transaction open in the topic. */
    TopicShards look(Topics.Topic topic) {
        List<Long> starts = topics.starts(topic);
        List<Long> ends = topics.ends(topic);
        for (int partition = 0; partition < ends.size(); partition++) {
            long from = Math.max(starts.get(partition), read.getOrDefault(partition, 0L));
            if (from < ends.get(partition)) {
                try (PartitionReader reader = new PartitionReader(target.brokers())) {
                    reader.seek(topic.partition(partition), from);
                    reader.readTo(
                            ends.get(partition),
                            message -> shardOf(message.key()).ifPresentOrElse(shards::add, () -> unsharded = true));
                }
                read.put(partition, ends.get(partition));
            }
        }
        return this;
    }

    private static Optional<String> shardOf(byte @Nullable [] key) {
        return IN_KEY.matcher(key == null ? "" : new String(key, UTF_8))
                .results()
                .map(found -> StateJson.read(found.group(1), String.class))
                .filter(shard -> MessageKeys.isOfShard(key, shard))
                .findFirst();
    }

    boolean has(Share share) {
        return shards.contains(share.shard());
    }

    /** Whether the topic has been that of a table which was not merged, and of no other yet. */
    boolean hasOnlyUnsharded() {
        return unsharded && shards.isEmpty();
    }

    /**
     * For a shard of which the pipeline has sent nothing to this topic.
     *
     * @param joined the pipeline has other shards there
     */
    void requireFree(Topics.Topic topic, Share share, boolean joined) {
        if (target.overwrite()) {
            return;
        }
        if (has(share)) {
            throw new Refusal(
                    "The topic %s has messages of the shard '%s' that this pipeline did not write.%nIf this is another server, start again under another --name, with a --shard-name of its own. To replace those rows, stop their pipeline and pass --overwrite."
                            .formatted(topic.name(), share.shard()));
        }
        if (hasOnlyUnsharded() && !joined) {
            throw TopicCheck.foreign(topic.name());
        }
    }
}
