package dev.literatim.connector;

import dev.literatim.mapping.Naming;
import dev.literatim.position.Position;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.TableName;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What the job and the other commands leave for each other in the state store, at most one of each kind. They are
 * stored under their classes' names.
 */
public sealed interface ControlRecord {
    static String nameOf(Class<? extends ControlRecord> kind) {
        return kind.getSimpleName().toLowerCase(Locale.ROOT);
    }

    /** The options of the last run. */
    record Options(Naming naming, Map<String, String> flags) implements ControlRecord {}

    /** The ids of tables that several writers must not share. */
    record KeptWhole(List<Long> tables) implements ControlRecord {}

    /** The tables that {@code --on-bad-table set-aside} has taken out of the pipeline, until each is copied again. */
    record SetAside(List<Entry> tables) implements ControlRecord {
        /**
         * One table.
         *
         * @param reason the refusal, with its remedy
         * @param follows the table that was refused, if this one only cannot go on without it
         * @param inForce an attempt has begun without the table
         */
        public record Entry(
                TableName table,
                long atMillis,
                String reason,
                @Nullable TableName follows,
                boolean inForce) {
            public String words() {
                return "%s is set aside: %s%nOnce that is settled, bring it back: literatim recopy %s"
                        .formatted(table, reason, follows == null ? table : follows);
            }
        }

        public static SetAside in(CommandInbox inbox) {
            return inbox.note(SetAside.class).orElseGet(() -> new SetAside(List.of()));
        }

        /** For a command that cannot answer for the whole pipeline while a table is missing from it. */
        public void requireNone(String consequence) {
            if (!tables.isEmpty()) {
                throw new Refusal(
                        consequence + "\n" + tables.stream().map(Entry::words).collect(Collectors.joining("\n")));
            }
        }

        /** Makes this the record. */
        public void leaveIn(CommandInbox inbox) {
            if (tables.isEmpty()) {
                inbox.erase(SetAside.class);
            } else {
                inbox.leave(this);
            }
        }

        /** Without those that a task of the last attempt has added since this one began. */
        public Set<TableName> namesInForce() {
            return tables.stream().filter(Entry::inForce).map(Entry::table).collect(Collectors.toUnmodifiableSet());
        }

        public Set<TableName> names() {
            return tables.stream().map(Entry::table).collect(Collectors.toUnmodifiableSet());
        }
    }

    /** The job's last error, and whether it gave up. */
    record Failure(long atMillis, String message, boolean stopped) implements ControlRecord {}

    /**
     * The last verification. It holds no value of any row.
     *
     * @param atMillis when it ended; null if none has
     * @param rows null if only definitions were compared
     * @param differing how many tables differ, of which only the first are among the mismatches
     * @param skipped how many tables were not compared in full
     * @param error why a later one did not end
     */
    record Verified(
            @Nullable Long atMillis,
            int tables,
            @Nullable Long rows,
            int differing,
            List<Mismatch> mismatches,
            int skipped,
            @Nullable String error)
            implements ControlRecord {
        public record Mismatch(TableName table, String what, boolean inDefinition) {}
    }

    /** Asks the job to commit and wait once it has reached a position. It lapses unless its beat keeps changing. */
    record Hold(Position position, long beat) implements ControlRecord {}

    /**
     * The target belongs to the application now.
     *
     * @param failed the pieces of work that the target refused; null until all have been tried
     */
    record CutOver(long atMillis, @Nullable List<String> failed) implements ControlRecord {
        public Refusal refusal(String pipeline) {
            return new Target.CutOver(
                    "The pipeline '%s' was cut over at %s, and writes nothing more to its target.%nTo copy the source over it all the same, start again under another --name with --overwrite."
                            .formatted(pipeline, Instant.ofEpochSecond(atMillis / 1000)));
        }
    }

    /**
     * A source was seen with a setting under which its binlog misses changes. Nothing in the log shows that afterwards.
     *
     * @param server as in a {@link Bookmark}, or {@link #ANY_SERVER}
     * @param gaps the bookmark's count at the time. The note is spent once that has risen
     * @param onlyDdl what is missed is DDL from sessions in a database that the binlog leaves out
     */
    record Unlogged(String server, int gaps, String cause, boolean onlyDdl) implements ControlRecord {
        public static final String ANY_SERVER = "";

        public boolean concerns(String other) {
            return server.equals(ANY_SERVER) || server.equals(other);
        }
    }
}
