package dev.literatim.verify;

import dev.literatim.capture.SourceSettings;
import dev.literatim.catalog.Catalog;
import dev.literatim.catalog.TableState;
import dev.literatim.compare.SourceSession;
import dev.literatim.connector.StateStore;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Compares the source's definitions with the pipeline's, which come from the log. They differ for good after DDL that
 * was not logged, and for a moment after any other.
 */
public final class DefinitionCheck implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(DefinitionCheck.class);

    private final SourceSettings settings;
    private final StateStore stateStore;
    private final SourceSession source;

    /**
     * What one comparison found.
     *
     * @param unreadable the source has not given their definitions in a form that can be trusted
     */
    public record Outcome(int tables, Map<TableName, String> differing, Set<TableName> unreadable) {}

    public DefinitionCheck(SourceSettings settings, StateStore stateStore) {
        this.settings = settings;
        this.stateStore = stateStore;
        source = settings.source().openSession(settings);
    }

    /** A table differs only if the source shows it alike before and after the job has caught up. */
    public Outcome compare(JobDriver driver) {
        Catalog before = Catalog.of(stateStore.state());
        Set<TableName> names = new LinkedHashSet<>(source.tables());
        before.tables().stream()
                .filter(table -> table.phase() == TableState.Phase.LIVE)
                .map(TableState::name)
                .forEach(names::add);
        names.removeIf(name -> !settings.policy().filter().includes(name) || !comparable(before, name));
        Map<TableName, Optional<Table>> suspects = new LinkedHashMap<>();
        Set<TableName> unreadable = new HashSet<>();
        for (TableName name : names) {
            driver.keepGoing();
            try {
                Optional<Table> shown = source.definition(name);
                if (!differences(shown, before, name).isEmpty()) {
                    suspects.put(name, shown);
                }
            } catch (Refusal e) {
                LOG.warn("The definition of {} is not compared. {}", name, e.getMessage());
                unreadable.add(name);
            }
        }
        Map<TableName, String> differing = new LinkedHashMap<>();
        if (!suspects.isEmpty()) {
            Catalog after = Catalog.of(new Aligner(settings.source(), stateStore, driver).settle(source));
            suspects.forEach((name, shown) -> {
                List<String> differences = differences(shown, after, name);
                if (comparable(after, name)
                        && !differences.isEmpty()
                        && DefinitionDifferences.between(source.definition(name).orElse(null), shown.orElse(null))
                                .isEmpty()) {
                    differing.put(name, String.join("; ", differences));
                }
            });
        }
        return new Outcome(names.size(), differing, unreadable);
    }

    /**
     * Those of some tables that the pipeline now has as the source does, or no longer includes. It waits for no job.
     */
    public Set<TableName> mended(Set<TableName> tables) {
        Catalog catalog = Catalog.of(stateStore.state());
        return tables.stream()
                .filter(name -> !settings.policy().filter().includes(name)
                        || (comparable(catalog, name)
                                && differences(source.definition(name), catalog, name)
                                        .isEmpty()))
                .collect(Collectors.toSet());
    }

    /** The tables whose writers would wait for as long as their rows were compared. */
    public Set<TableName> locking() {
        return source.snapshots().stream()
                .flatMap(snapshots -> Catalog.of(stateStore.state()).tables().stream()
                        .filter(table -> table.definition() != null && snapshots.locks(table.table())))
                .map(TableState::name)
                .collect(Collectors.toSet());
    }

    private static boolean comparable(Catalog catalog, TableName name) {
        TableState table = catalog.find(name);
        return table == null || table.phase() == TableState.Phase.LIVE || table.phase() == TableState.Phase.KEPT;
    }

    private static List<String> differences(Optional<Table> shown, Catalog catalog, TableName name) {
        TableState table = catalog.find(name);
        return DefinitionDifferences.between(shown.orElse(null), table == null ? null : table.definition());
    }

    @Override
    public void close() {
        source.close();
    }
}
