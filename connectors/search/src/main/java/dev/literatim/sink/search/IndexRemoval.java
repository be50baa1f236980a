package dev.literatim.sink.search;

import dev.literatim.connector.Removal;
import dev.literatim.keyvalue.CommitRecord;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** Deletes every index of a pipeline but those that serve its tables, in one request. They keep the users' aliases. */
record IndexRemoval(ControlIndex control) {
    List<Removal.Step> steps() {
        Names names = control.names();
        Map<String, Set<String>> indexes = control.indexes().behind(names.all());
        Set<String> serving = new TreeSet<>(Placement.at(control, CommitRecord.of(control))
                .map(placement -> placement.byName().values())
                .orElse(List.of()));
        // Without the record, nothing says that an index which has no alias is not the only copy of a table.
        boolean recorded = indexes.containsKey(names.control());
        List<String> deleted = new ArrayList<>();
        List<Object> actions = new ArrayList<>();
        indexes.forEach((index, aliases) -> {
            boolean spare = index.equals(names.control())
                    || names.epochOf(index).isPresent()
                    || (recorded
                            && names.holdsATable(index)
                            && !serving.contains(index)
                            && aliases.stream().allMatch(names::own));
            if (spare) {
                deleted.add(index);
                actions.add(Indexes.delete(index));
            } else {
                aliases.stream().filter(names::own).forEach(alias -> actions.add(Indexes.remove(index, alias)));
            }
        });
        return actions.isEmpty()
                ? List.of()
                : List.of(new Removal.Step(
                        "Delete the job's own aliases"
                                + (deleted.isEmpty() ? "" : ", and the indexes " + String.join(", ", deleted)),
                        () -> control.indexes().change(actions)));
    }
}
