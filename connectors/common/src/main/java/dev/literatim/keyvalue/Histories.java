package dev.literatim.keyvalue;

import static java.util.Objects.requireNonNull;

import dev.literatim.bytes.Cursor;
import dev.literatim.catalog.CatalogChange;
import dev.literatim.catalog.SchemaOperation;
import dev.literatim.catalog.StateJson;
import dev.literatim.catalog.TableState;
import dev.literatim.change.Segment;
import dev.literatim.connector.ControlRecord;
import dev.literatim.encode.CommitTime;
import dev.literatim.engine.SchemaChange;
import dev.literatim.history.ChangeClock;
import dev.literatim.history.Gaps;
import dev.literatim.history.OpenHistories;
import dev.literatim.mapping.Mapping;
import dev.literatim.mapping.Naming;
import dev.literatim.mapping.Shaping;
import dev.literatim.mapping.Share;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import dev.literatim.union.Contribution;
import dev.literatim.union.Joining;
import dev.literatim.union.UnionTable;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Keeps the histories of a key-value target's tables. The target only stores their versions and gaps. */
public final class Histories {
    /** Takes the logged changes that make versions. */
    public interface Versions {
        /** Takes some of one transaction's changes to a table that has been mapped, with its time in microseconds. */
        void add(TableState table, Cursor changes, long time);
    }

    /**
     * What a target does to a history during a change to the catalog. A share is that of the table, not of its history.
     */
    public interface Store {
        Optional<UnionTable> union(TableName table);

        void end(Share share, long time);

        /** Ends any open versions, and opens one for each row that the target has of this mapped table. */
        void begin(Table table, long time);

        /** It takes the place of a gap with the same beginning. */
        void putGap(Share share, long from, @Nullable Long to);
    }

    /** When a history's versions ended, and whether a gap began then. */
    private record Pause(Share share, long since, boolean gap) {}

    private record State(OpenHistories open, List<Pause> pauses, Map<Long, Long> copiesBegan) {}

    private final String pipeline;
    private final Mapping mapping;
    private final ChangeClock clock;
    private final Map<Share, Pause> pauses = new LinkedHashMap<>();
    private OpenHistories open;
    private final boolean used;

    public Histories(KeyValueTarget target, KeyValueStore store, CommitRecord head) {
        pipeline = target.pipeline();
        mapping = target.mapping();
        used = head.clock() != 0 || mapping.shapingRules().contains(Shaping.Rule.HISTORY);
        State state = Optional.of(key(head.changes()))
                .filter(unused -> head.clock() != 0)
                .flatMap(key -> store.get(key, State.class))
                .orElse(new State(OpenHistories.of(null), List.of(), Map.of()));
        open = state.open();
        state.pauses().forEach(pause -> pauses.put(pause.share(), pause));
        clock = new ChangeClock(head.clock(), state.copiesBegan());
    }

    /** A record may be written ahead of its head, so two take turns. */
    private static String key(long changes) {
        return "histories/" + changes % 2;
    }

    /** For {@link CommitRecord#clock}. */
    long clock() {
        return used ? clock.now() : 0;
    }

    /** Moves the segment on past its {@link CommitTime}, if it has one. */
    void add(TableState table, Segment segment, Optional<Versions> versions) {
        CommitTime.read(segment.changes())
                .ifPresent(millis -> versions.orElseThrow()
                        .add(table, segment.changes().copy(), clock.timeOf(segment.gtid(), millis)));
    }

    /** Takes a change once its operations have been taken. */
    void take(CommitRecord head, SchemaChange change, Store store, SharedTables.Handler unions, SharedTables tables) {
        if (used) {
            clock.tick(requireNonNull(head.progress()).sourceMillis());
            open.take(change.unmapped(), mapping, new Steps(store, unions, tables));
        }
    }

    /** Adds the record that goes with the head after a change. */
    void taken(CatalogChange change, long changes, Map<String, byte @Nullable []> records) {
        if (used) {
            open = open.after(change);
            clock.follow(change, mapping.shaping());
            records.put(
                    key(changes), StateJson.write(new State(open, List.copyOf(pauses.values()), clock.copiesBegan())));
        }
    }

    public boolean anyOpen() {
        return !open.tables().isEmpty();
    }

    /** For a pipeline that is being removed. The names are those of its last run, whatever options are given now. */
    public void endAll(KeyValueStore records, CommitRecord head, Store store) {
        Naming naming = new KeyValueCommandInbox(records)
                .note(ControlRecord.Options.class)
                .map(ControlRecord.Options::naming)
                .orElse(mapping.naming());
        clock.tick(requireNonNull(head.progress()).sourceMillis());
        open.tables().values().forEach(table -> end(store, naming.share(table), true));
    }

    private boolean isMember(Store store, Share share) {
        return store.union(Shaping.historyOf(share.table()))
                .filter(union -> union.shardsOf(pipeline).contains(share.shard()))
                .isPresent();
    }

    private void end(Store store, Share share, boolean gap) {
        pauses.put(share, new Pause(share, clock.now(), gap));
        if (isMember(store, share)) {
            store.end(share, clock.now());
            if (gap) {
                store.putGap(share, clock.now(), null);
            }
        }
    }

    private final class Steps implements OpenHistories.Steps {
        private final Store store;
        private final SharedTables.Handler unions;
        private final SharedTables tables;

        /** The histories that an ALTER has found without their versions, each as it was recorded until then. */
        private final Map<Share, UnionTable> emptied = new HashMap<>();

        Steps(Store store, SharedTables.Handler unions, SharedTables tables) {
            this.store = store;
            this.unions = unions;
            this.tables = tables;
        }

        private boolean join(Table source, @Nullable Table before) {
            TableName name = mapping.naming().table(source.name());
            return unions.joinHistory(
                    unions.contribution(source).toHistory().named(Shaping.historyOf(name)),
                    before,
                    (shard, member) -> pauses.containsKey(new Share(name, shard))
                            ? Joining.Standing.LEFT
                            : tables.standing(member, SchemaOperation.FinishCopy.class));
        }

        @Override
        public boolean alter(SchemaOperation.Alter alter) {
            Share share = mapping.naming().share(alter.subject());
            if (!isMember(store, share)) {
                return false;
            }
            UnionTable former = store.union(share.history().table()).orElseThrow();
            boolean hasVersions = join(alter.after(), Contribution.versionsOf(mapping.table(alter.before())));
            if (!hasVersions) {
                emptied.put(share, former);
            }
            return hasVersions;
        }

        @Override
        public void end(TableName table, boolean gap) {
            Histories.this.end(store, mapping.naming().share(table), gap);
        }

        @Override
        public void begin(TableState table, boolean copied) {
            Share share = mapping.naming().share(table.name());
            Optional<UnionTable> former = Optional.ofNullable(emptied.get(share))
                    .or(() -> store.union(share.history().table()));
            boolean known = isMember(store, share);
            boolean hasVersions = join(table.table(), null) && !emptied.containsKey(share);
            boolean hasGaps = unions.joinHistory(
                    Contribution.own(pipeline, Gaps.table(share)), null, (shard, member) -> Joining.Standing.LEFT);
            long time = copied ? clock.afterCopy(table.id()) : clock.now();
            Pause pause = pauses.remove(share);
            if (pause != null && (copied || pause.gap())) {
                store.putGap(share, pause.since(), time);
            }
            if (pause == null || !(known && hasVersions && hasGaps)) {
                store.putGap(share, ChangeClock.BEGINNING, clock.completeFrom());
            }
            if (!(hasVersions && hasGaps)) {
                // Another pipeline finds for itself that its versions are gone, but may have no gap to write for long.
                former
                        .map(union -> hasGaps
                                ? union.shardsOf(pipeline)
                                : union.members().keySet())
                        .orElse(Set.of())
                        .stream()
                        .filter(shard -> !shard.equals(share.shard()))
                        .forEach(shard -> lost(new Share(share.table(), shard), time));
            }
            store.begin(mapping.table(table.table()), time);
        }

        /**
         * For another shard of a history that has lost rows. Its own turn would find nothing amiss, and may never come.
         */
        private void lost(Share share, long time) {
            store.putGap(share, ChangeClock.BEGINNING, time);
            Pause pause = pauses.get(share);
            if (pause != null) {
                if (isMember(store, share)) {
                    store.end(share, pause.since());
                }
                if (pause.gap()) {
                    store.putGap(share, pause.since(), null);
                }
            }
        }
    }
}
