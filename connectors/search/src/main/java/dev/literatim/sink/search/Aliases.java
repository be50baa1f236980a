package dev.literatim.sink.search;

import dev.literatim.documents.DocumentFormat;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Works out the actions on the aliases under which users find the tables. */
record Aliases(SearchTarget target, Indexes indexes, Peers peers) {
    /**
     * The index whose settings a new one takes over: the pipeline's own that users find under this name, or a peer's.
     */
    Optional<String> model(TableName table) {
        Peers.Listing behind = peers.behind(table);
        return Stream.of(
                        behind.others().stream().filter(target.names()::own).toList(),
                        behind.overwritten(),
                        behind.staying())
                .flatMap(List::stream)
                .findFirst();
    }

    void requireFree(TableName table) {
        String alias = DocumentFormat.alias(table);
        peers.behind(table).others().forEach(index -> requireOurs(index, alias));
    }

    private void requireOurs(String index, String alias) {
        if (!target.names().own(index) && !target.overwrite()) {
            throw new Refusal(
                    index.equals(alias)
                            ? "The search cluster has an index " + alias
                                    + " that this pipeline did not create.\nDelete it, or pass --overwrite to replace it."
                            : "The alias " + alias + " leads to the index " + index
                                    + ", which this pipeline did not create.\nRemove the alias, or pass --overwrite to move it. To resume an earlier pipeline, give its --name.");
        }
    }

    static Refusal shared(TableName one, TableName other) {
        return new Refusal(one + " and " + other + " would share the index " + DocumentFormat.alias(one)
                + ".\nGive one another name with --rename, and start again under another --name.");
    }

    /**
     * Leads the table's name, and the user's aliases beside it, to this index alone, or to it and those of its
     * {@link Peers}.
     */
    List<Object> serving(TableName table, String wanted) {
        String alias = DocumentFormat.alias(table);
        List<Object> actions = new ArrayList<>();
        List<Object> inherited = new ArrayList<>();
        boolean there = false;
        Peers.Listing behind = peers.behind(table);
        for (String index : Stream.concat(behind.others().stream(), behind.overwritten().stream())
                .toList()) {
            there |= index.equals(wanted);
            if (!index.equals(wanted)) {
                requireOurs(index, alias);
                actions.add(index.equals(alias) ? Indexes.delete(index) : Indexes.remove(index, alias));
                if (target.names().own(index) || behind.overwritten().contains(index)) {
                    inherited.addAll(new UserIndexSettings(target, indexes)
                            .moving(index, wanted, IndexBody.own(target.documents(), table), alias));
                }
            }
        }
        if (!there) {
            actions.add(Indexes.add(wanted, alias));
        }
        if (behind.others().stream().noneMatch(target.names()::own)) {
            inherited.addAll(new UserIndexSettings(target, indexes).sharing(behind.staying(), wanted, alias));
        }
        actions.addAll(inherited);
        return actions;
    }

    List<Object> withdrawing(String alias) {
        return indexes.behind(alias).keySet().stream()
                .filter(target.names()::own)
                .map(index -> Indexes.remove(index, alias))
                .toList();
    }
}
