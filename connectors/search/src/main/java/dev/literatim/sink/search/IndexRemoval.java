package dev.literatim.sink.search;

import dev.literatim.connector.Removal;
import dev.literatim.keyvalue.CommitRecord;
import dev.literatim.keyvalue.Histories;
import dev.literatim.keyvalue.LeaseRecord;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** Deletes every index of a pipeline but those that serve its tables, in one request. They keep the users' aliases. */
record IndexRemoval(SearchTarget target, ControlIndex control) {
    List<Removal.Step> steps() {
        List<Removal.Step> deletion = deletion();
        if (!new Histories(target, control, CommitRecord.of(control)).anyOpen()) {
            return deletion;
        }
        // Ending them begins an epoch, which has other aliases.
        return List.of(
                new Removal.Step(Removal.END_HISTORIES, this::endHistories),
                new Removal.Step(
                        deletion.get(0).what(),
                        () -> deletion().forEach(step -> step.work().run())));
    }

    private void endHistories() {
        LeaseRecord seen = LeaseRecord.of(control);
        LeaseRecord claim = new LeaseRecord(target.lastEpoch(control, seen) + 1, "remove", null);
        target.claim(control, seen, claim);
        CommitRecord head = CommitRecord.of(control);
        try (Bulk bulk =
                new Bulk(new Fence(target.pipeline(), control, claim.epoch(), false), target.trustsPipelines())) {
            VersionDocuments versions = new VersionDocuments(
                    target,
                    new Places(Placement.at(control, head).orElseThrow(control::damaged), Identities.of(control)),
                    new Lookup(control.indexes().client(), control.reads()),
                    bulk);
            versions.undo(head.clock());
            new Histories(target, control, head).endAll(control, head, versions);
        }
    }

    private List<Removal.Step> deletion() {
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
