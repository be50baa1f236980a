package dev.literatim.sink.search;

import dev.literatim.catalog.StateJson;
import dev.literatim.connector.Target;
import dev.literatim.documents.DocumentFormat;
import dev.literatim.keyvalue.CommitRecord;
import dev.literatim.keyvalue.DirtyTables;
import dev.literatim.keyvalue.LeaseRecord;
import dev.literatim.schema.TableName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Begins an epoch: it fences off the earlier ones, and makes good what has happened to the indexes meanwhile. */
final class Takeover {
    private static final Logger LOG = LoggerFactory.getLogger(Takeover.class);

    private final SearchTarget target;
    private final Fence fence;
    private final ControlIndex control;
    private final Indexes indexes;
    private final Names names;

    Takeover(SearchTarget target, Fence fence) {
        this.target = target;
        this.fence = fence;
        control = fence.control();
        indexes = fence.indexes();
        names = fence.names();
    }

    void run(LeaseRecord claim) {
        IndexInventory before = IndexInventory.of(target, control, null);
        before.requireNoRefusal(control);
        before.lost().forEach((use, reason) -> {
            if (use.current()) {
                LOG.warn("{} will be copied again, since {}.", use.name(), reason);
            }
        });
        disown(before);
        control.prepare();
        if (before.restored()) {
            // The new claim would hide that the old one is behind.
            control.put(Identities.KEY, StateJson.write(before.nextIdentities()));
        }
        control.raise(LeaseRecord.KEY, fence.epoch(), StateJson.write(claim));
        if (!LeaseRecord.of(control).equals(claim)) {
            throw new Target.Fenced(target.pipeline());
        }
        fenceOff();
        control.raise(CommitRecord.KEY, fence.firstVersion(), StateJson.write(CommitRecord.of(control)));
        mend(IndexInventory.of(target, control, before));
    }

    /** An index that was restored under another name brings its table's alias, and those through which we write. */
    private void disown(IndexInventory inventory) {
        Map<String, TableName> tables = new HashMap<>();
        inventory.uses().forEach(use -> tables.put(DocumentFormat.alias(use.name()), use.name()));
        List<Object> actions = new ArrayList<>();
        for (IndexState index : inventory.indexes().values()) {
            for (String alias : names.own(index.name()) ? Set.<String>of() : index.aliasNames()) {
                Optional.ofNullable(tables.get(alias)).ifPresent(aliases(inventory)::requireFree);
                if (names.own(alias) || tables.containsKey(alias)) {
                    actions.add(Indexes.remove(index.name(), alias));
                }
            }
        }
        indexes.change(actions);
    }

    private Aliases aliases(IndexInventory inventory) {
        return new Aliases(
                target, indexes, Peers.of(target, indexes, inventory.placement().shared()));
    }

    private void fenceOff() {
        indexes.create(names.token(fence.epoch()), Map.of("settings", Indexes.small()));
        fence.guarded(() -> indexes.change(indexes.behind(names.all()).keySet().stream()
                .filter(this::earlier)
                .map(Indexes::delete)
                .toList()));
        List<Object> actions = new ArrayList<>();
        indexes.behind(names.all()).forEach((index, aliases) -> {
            aliases.stream().filter(this::earlier).forEach(alias -> actions.add(Indexes.remove(index, alias)));
            if (names.own(index) && names.epochOf(index).isEmpty()) {
                actions.add(Indexes.add(index, fence.pen(index)));
            }
        });
        fence.change(actions);
        fence.requireLatest();
    }

    private boolean earlier(String name) {
        return names.epochOf(name).orElse(fence.epoch()) < fence.epoch();
    }

    private void mend(IndexInventory inventory) {
        Set<Long> spoiled = new TreeSet<>(inventory.spoiled());
        if (!spoiled.isEmpty()) {
            spoiled.addAll(DirtyTables.of(control).tables());
            control.raise(DirtyTables.KEY, fence.firstVersion(), StateJson.write(new DirtyTables(spoiled)));
        }
        control.raise(Identities.KEY, fence.firstVersion(), StateJson.write(inventory.nextIdentities()));
        List<Object> actions = new ArrayList<>();
        for (IndexInventory.Use use : inventory.uses()) {
            if (!inventory.indexes().containsKey(use.index())) {
                // It takes whatever is still to be written before the new copy begins, and no user is led to it.
                indexes.create(use.index(), Map.of("settings", Indexes.small(), "mappings", Map.of("dynamic", false)));
                actions.add(Indexes.add(use.index(), fence.pen(use.index())));
            }
        }
        Set<String> placed = inventory.placement().indexes();
        inventory.indexes().values().stream()
                .filter(index -> names.holdsATable(index.name())
                        && !placed.contains(index.name())
                        && index.aliasNames().stream().allMatch(names::own))
                .forEach(index -> actions.add(Indexes.delete(index.name())));
        for (IndexInventory.Use use : inventory.astray()) {
            actions.addAll(aliases(inventory).serving(use.name(), use.index()));
            LOG.warn("The alias {} is put back on its table's index.", DocumentFormat.alias(use.name()));
        }
        fence.change(actions);
    }
}
