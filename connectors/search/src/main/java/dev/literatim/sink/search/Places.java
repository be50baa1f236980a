package dev.literatim.sink.search;

import dev.literatim.catalog.TableState;
import dev.literatim.schema.TableName;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The writer's own, changing, view of its {@link Placement} and its {@link Identities}. */
final class Places {
    final Map<TableName, String> live;
    final Map<Long, String> building;
    final Map<String, String> identities;
    final Map<TableName, Placement.Shared> shared = new HashMap<>();

    Places(Placement stored, Identities known) {
        identities = new HashMap<>(known.byIndex());
        live = new HashMap<>(stored.byName());
        building = new HashMap<>(stored.building());
        stored.shared().forEach(one -> shared.put(one.union().table().name(), one));
    }

    Placement stored() {
        return new Placement(
                live.entrySet().stream()
                        .map(entry -> new Placement.Live(entry.getKey(), entry.getValue()))
                        .toList(),
                building,
                List.copyOf(shared.values()));
    }

    boolean lost(NamedIndex place) {
        return Identities.LOST.equals(identities.get(place.index()));
    }

    /** Where a table's rows go now. */
    NamedIndex of(TableState table) {
        String index = building.get(table.id());
        return index == null ? inService(table.name()).orElseThrow() : new NamedIndex(index, table.name());
    }

    Optional<NamedIndex> inService(TableName table) {
        return Optional.ofNullable(live.get(table)).map(index -> new NamedIndex(index, table));
    }
}
