package dev.literatim.sink.kafka;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.literatim.events.KeySpelling;
import dev.literatim.events.MessageKeys;
import dev.literatim.mapping.Share;
import dev.literatim.schema.TableName;
import java.util.List;
import java.util.Objects;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;

/**
 * The pipeline's record of one table's topic. It outlives the table, as the topic does.
 *
 * @param partitions how many the keys are spread over; the topic may have been given more since
 * @param key the spelling of the rows that were sent last; null if it is not known
 * @param mixed a row may lie under another key, or in another partition, than it would be sent to now
 * @param hidden the rules that hide columns under which all its rows were sent
 * @param floor every row that a consumer holds was sent after this
 * @param copy where the open copy began, if there are earlier rows that it may not send again
 * @param shard in a merged table, each shard has a record of its own for its rows
 */
record TopicState(
        TableName table,
        String id,
        int partitions,
        @Nullable KeySpelling key,
        boolean mixed,
        List<String> hidden,
        Mark floor,
        @Nullable Mark copy,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) String shard) {
    TopicState {
        shard = Objects.requireNonNullElse(shard, "");
    }

    Share share() {
        return new Share(table, shard);
    }

    /** Whether a message with this key is about one of these rows. */
    boolean covers(byte @Nullable [] key) {
        return shard.isEmpty() || MessageKeys.isOfShard(key, shard);
    }

    static final String KEYS = "state/";

    /** The id of a topic that was gone before any was recorded. */
    static final String NO_ID = "none";

    /**
     * One moment in a topic and in the {@link KeyList}.
     *
     * @param offsets by partition; -1 stands for a moment in an earlier topic of the same name
     * @param listId the id of the key list's topic, if that has all keys from this moment on
     */
    record Mark(List<Long> offsets, long listOffset, String listId) {
        /** Before everything, in a topic whose keys were not listed. */
        static final Mark UNLISTED = new Mark(List.of(), 0, NO_ID);

        long offset(int partition) {
            return partition < offsets.size() ? offsets.get(partition) : 0;
        }

        Mark at(List<Long> others) {
            return new Mark(others, listOffset, listId);
        }
    }

    /** For a topic of whose messages nothing is known. */
    static TopicState unread(
            TableName table, String id, int partitions, @Nullable KeySpelling key, List<String> hidden) {
        return new TopicState(table, id, partitions, key, false, hidden, Mark.UNLISTED, null, "");
    }

    /** As Kafka's own producer chooses, except for a key that has a schema. */
    static int partitionOf(byte[] key, int partitions) {
        return Utils.toPositive(Utils.murmur2(MessageKeys.placement(key))) % partitions;
    }

    boolean keyless() {
        return key != null && key.parts().isEmpty();
    }

    /** For rows in this spelling, after a moment at which none was left. */
    TopicState from(Mark moment, @Nullable KeySpelling spelling, List<String> rules) {
        return new TopicState(table, id, partitions, spelling, false, rules, moment, null, shard);
    }

    /** For rows in this spelling, beside the earlier ones. */
    TopicState joinedBy(KeySpelling spelling) {
        return new TopicState(
                table, id, partitions, spelling, mixed || !spelling.equals(key), hidden, floor, null, shard);
    }

    TopicState copyingFrom(Mark moment, List<String> rules) {
        return new TopicState(
                table,
                id,
                partitions,
                key,
                mixed,
                hidden.stream().filter(rules::contains).toList(),
                floor,
                moment,
                shard);
    }
}
