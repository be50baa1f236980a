package dev.literatim.sink.search;

import dev.literatim.catalog.Cascade;
import dev.literatim.catalog.Catalog;
import dev.literatim.catalog.TableState;
import dev.literatim.documents.DocumentFormat;
import dev.literatim.keyvalue.CommitRecord;
import dev.literatim.keyvalue.LeaseRecord;
import dev.literatim.keyvalue.SetAsideChange;
import dev.literatim.mapping.Shaping;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.TableName;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A pipeline's indexes as the cluster has them, beside what its record says of them. Nothing keeps others from
 * deleting, restoring or changing an index, and a snapshot takes each shard at a moment of its own, so an index that
 * has come back from one is never known to fit the position.
 *
 * @param catalog in the source's names, and like the placement without the head's unfinished change
 * @param indexes with any other that has one of the pipeline's aliases
 */
record IndexInventory(
        SearchTarget target,
        CommitRecord head,
        Catalog catalog,
        Placement placement,
        Map<String, String> identities,
        Map<String, IndexState> indexes,
        LeaseRecord claim) {
    /** An index that holds a table, or that a copy is filling. */
    record Use(TableState table, TableName name, String index, boolean building) {
        /** Whether the table's changes go there. */
        boolean current() {
            return table.phase() == (building ? TableState.Phase.COPYING : TableState.Phase.LIVE);
        }
    }

    /** An earlier survey spares the search for a catalog that has not changed. */
    static IndexInventory of(SearchTarget target, ControlIndex control, @Nullable IndexInventory earlier) {
        while (true) {
            CommitRecord head = CommitRecord.of(control);
            Optional<Placement> placement = Placement.at(control, head);
            Catalog catalog = earlier != null && earlier.head.changes() == head.changes()
                    ? earlier.catalog
                    : head.progress() == null
                            ? Catalog.of(null)
                            : new CommitRecord(
                                            head.version(),
                                            head.progress(),
                                            head.scope(),
                                            head.spools(),
                                            null,
                                            head.changes())
                                    .catalog(control);
            Identities identities = Identities.of(control);
            Map<String, IndexState> indexes =
                    control.indexes().outline(control.names().all());
            // Read after the indexes, since an epoch is claimed before anything is named after it.
            LeaseRecord claim = LeaseRecord.of(control);
            CommitRecord after = CommitRecord.of(control);
            if (after.changes() == head.changes() && (after.unfinished() == null) == (head.unfinished() == null)) {
                return new IndexInventory(
                        target,
                        head,
                        catalog,
                        placement.orElseThrow(control::damaged),
                        identities.byIndex(),
                        indexes,
                        claim);
            }
        }
    }

    private Names names() {
        return target.names();
    }

    /** The highest epoch of which the cluster has a trace. */
    static long lastEpoch(Names names, Stream<String> indexesAndAliases) {
        return indexesAndAliases.mapToLong(names::maker).max().orElse(0);
    }

    /** Whether the record may be older than the documents. */
    boolean restored() {
        IndexState control = indexes.get(names().control());
        long traced = lastEpoch(
                names(),
                indexes.values().stream()
                        .flatMap(index -> Stream.concat(Stream.of(index.name()), index.aliasNames().stream())));
        return control != null && head.progress() != null && (replaced(control) || traced > claim.epoch());
    }

    private boolean replaced(IndexState index) {
        String recorded = identities.get(index.name());
        return recorded == null ? index.looksReplaced() : !recorded.equals(index.identity());
    }

    /** Tables that are no longer included have none. */
    List<Use> uses() {
        Map<TableName, String> live = placement.byName();
        List<Use> uses = new ArrayList<>();
        for (TableState table : catalog.tables()) {
            TableName name = target.mapping().naming().table(table.name());
            for (TableName place : target.mapping().placesOf(table.name(), Shaping.hadHistory(table.choices()))) {
                Optional.ofNullable(live.get(place)).ifPresent(index -> uses.add(new Use(table, place, index, false)));
            }
            Optional.ofNullable(placement.building().get(table.id()))
                    .ifPresent(index -> uses.add(new Use(table, name, index, true)));
        }
        return uses;
    }

    /** Whether a takeover has seen that already. */
    boolean knownLost(Use use) {
        return Identities.LOST.equals(identities.get(use.index()));
    }

    /** The indexes that are no copy of their tables, each with the reason. */
    Map<Use, String> lost() {
        boolean restored = restored();
        Map<Use, String> lost = new LinkedHashMap<>();
        for (Use use : uses()) {
            (restored ? Optional.of("the index " + names().control() + " has been restored") : loss(use))
                    .ifPresent(reason -> lost.put(use, reason));
        }
        return lost;
    }

    private Optional<String> loss(Use use) {
        IndexState index = indexes.get(use.index());
        String subject = "its index " + use.index();
        if (index == null) {
            return Optional.of(subject + " has been deleted");
        }
        if (knownLost(use)) {
            return Optional.of(subject + " has been lost");
        }
        if (replaced(index)) {
            return Optional.of(subject + " has been restored or made anew");
        }
        return index.hazards().stream()
                .filter(hazard -> hazard.kind() == UnsafeSetting.Kind.STATIC)
                .findFirst()
                .map(hazard -> subject + " has " + hazard);
    }

    /** The ids of the tables whose indexes are lost, and of those that a cascade reaches by way of such an index. */
    Set<Long> spoiled() {
        Set<Long> ids = new TreeSet<>();
        lost().keySet().stream().filter(Use::current).forEach(use -> {
            ids.add(use.table().id());
            catalog.tables().stream()
                    .flatMap(parent -> Stream.concat(
                            Cascade.ofDelete(catalog, parent.name()).stream(),
                            Cascade.ofUpdate(catalog, parent.name()).stream()))
                    .filter(cascade ->
                            cascade.reference().child() == use.table().id())
                    .flatMap(cascade -> cascade.closure(catalog).stream())
                    .forEach(cascade -> ids.add(cascade.reference().child()));
        });
        return ids;
    }

    /** What to record from now on. */
    Identities nextIdentities() {
        Map<String, String> next = new HashMap<>(identities);
        next.keySet().retainAll(placement.indexes());
        List<String> used = new ArrayList<>(List.of(names().control()));
        uses().forEach(use -> used.add(use.index()));
        used.stream()
                .flatMap(index -> Stream.ofNullable(indexes.get(index)))
                .forEach(index -> next.put(index.name(), index.identity()));
        lost().keySet().forEach(use -> next.put(use.index(), Identities.LOST));
        // What a dropped table or an ended history has left is the user's to delete.
        placement.indexes().stream()
                .filter(index -> !indexes.containsKey(index))
                .forEach(index -> next.put(index, Identities.LOST));
        return new Identities(next);
    }

    /** The sound indexes to which their tables' names do not lead, or not alone. */
    List<Use> astray() {
        Map<String, Set<String>> holders = new HashMap<>();
        indexes.forEach((name, index) -> index.aliasNames()
                .forEach(alias -> holders.computeIfAbsent(alias, unused -> new TreeSet<>())
                        .add(name)));
        Collection<Use> lost = lost().keySet();
        return uses().stream()
                .filter(use -> head.unfinished() == null && use.current() && !use.building() && !lost.contains(use))
                .filter(use -> !Set.of(use.index()).equals(holders.get(DocumentFormat.alias(use.name()))))
                .toList();
    }

    /** What only the user can mend, each with its remedy on a second line. */
    List<String> refusals() {
        return refusals(uses());
    }

    /** Refuses for the indexes of the tables that are not set aside. */
    void requireNoRefusal(ControlIndex control) {
        if (!refusals().isEmpty()) {
            Set<TableName> aside = SetAsideChange.tablesIn(control);
            List<Use> uses = uses().stream()
                    .filter(use -> !aside.contains(use.table().name())
                            && !refusals(List.of(use)).isEmpty())
                    .toList();
            if (!refusals(uses).isEmpty()) {
                throw new Refusal(String.join("\n", refusals(uses)))
                        .about(uses.stream().map(use -> use.table().name()).toList());
            }
        }
    }

    /** Without the record, only the options and the aliases can tell. */
    private boolean keepsOldRows() {
        return !target.mapping().shaping().softDeletes().isEmpty()
                || !target.mapping().shaping().histories().isEmpty()
                || indexes.values().stream()
                        .flatMap(index -> index.aliasNames().stream())
                        .anyMatch(alias -> alias.endsWith(
                                Shaping.gapsOf(new TableName("", "")).table()));
    }

    private List<String> refusals(List<Use> uses) {
        List<String> refusals = new ArrayList<>();
        if (head.progress() == null
                && !target.overwrite()
                && indexes.keySet().stream().anyMatch(names()::holdsATable)) {
            refusals.add(
                    "The search cluster has indexes of the pipeline '" + target.pipeline() + "', but its record in "
                            + names().control()
                            + " is gone.\nPass --overwrite to copy every table again. Each index stays in service until its new copy is complete."
                            + (keepsOldRows()
                                    ? " Histories and deleted rows are then lost, so first copy those indexes to names of your own, as with _reindex."
                                    : ""));
        }
        for (Use use : uses) {
            Stream.ofNullable(use.current() ? indexes.get(use.index()) : null)
                    .flatMap(index -> index.hazards().stream())
                    .filter(hazard -> hazard.kind() != UnsafeSetting.Kind.STATIC && target.refuses(hazard))
                    .forEach(hazard -> refusals.add(
                            "The index of %s has %s.\n%s PUT %s/_settings {\"%s\":\"%s\"}, and after that `literatim verify --repair`."
                                    .formatted(
                                            use.name(),
                                            hazard,
                                            hazard.kind() == UnsafeSetting.Kind.PIPELINE
                                                    ? UnsafeSetting.TRUST + " Otherwise run"
                                                    : "Run",
                                            use.index(),
                                            hazard.name(),
                                            UnsafeSetting.SAFE.get(hazard.name()))));
        }
        return refusals;
    }
}
