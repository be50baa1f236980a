package dev.literatim.cli;

import dev.literatim.catalog.Catalog;
import dev.literatim.catalog.PipelineState;
import dev.literatim.catalog.TableFilter;
import dev.literatim.catalog.TableState;
import dev.literatim.config.UsageError;
import dev.literatim.connector.CommandInbox;
import dev.literatim.connector.ControlRecord;
import dev.literatim.connector.StateStore;
import dev.literatim.connector.Target;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.TableName;
import dev.literatim.watch.Verifications;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;

@Command(
        name = "recopy",
        description =
                "Have tables copied again, with their definitions read afresh. A running job starts on it within seconds, and otherwise the next run does.",
        sortOptions = false,
        abbreviateSynopsis = true)
final class RecopyCommand implements Callable<Integer> {
    @CommandLine.Parameters(
            arity = "1..*",
            paramLabel = "DB.TABLE",
            description = "The tables, with * and ? as wildcards. A pipeline file may come first.")
    private List<String> patterns = new ArrayList<>();

    @CommandLine.Mixin
    private PipelineOptions pipeline = new PipelineOptions();

    Optional<Path> file() {
        return patterns.stream()
                .limit(1)
                .filter(first -> first.matches("(?is).*\\.ya?ml"))
                .map(Path::of)
                .filter(Files::exists)
                .findFirst();
    }

    @Override
    public Integer call() {
        List<String> wanted = patterns.subList(file().isPresent() ? 1 : 0, patterns.size());
        if (wanted.isEmpty()) {
            throw new UsageError("Name the tables to copy again, after the pipeline file.");
        }
        Target target = pipeline.target();
        try (StateStore stateStore = target.openState()) {
            PipelineState state = Recorded.existing(stateStore, pipeline.name());
            stateStore.lease().requireOpen();
            Set<TableName> tables = new LinkedHashSet<>();
            ControlRecord.SetAside setAside = ControlRecord.SetAside.in(stateStore.inbox());
            for (String pattern : pipeline.patterns("recopy", wanted)) {
                TableFilter filter = new TableFilter(List.of(pattern), List.of());
                Stream<TableName> known = Stream.concat(state.tables().stream(), state.scope().outside().stream())
                        .filter(table -> table.phase() != TableState.Phase.KEPT)
                        .map(TableState::name);
                List<TableName> matching = Stream.concat(known, setAside.names().stream())
                        .filter(name -> filter.includes(name)
                                || filter.includes(target.mapping().naming().table(name)))
                        .toList();
                // A table that was created without being logged is known only to the last verification.
                matching = matching.isEmpty()
                        ? Verifications.driftedIn(stateStore).stream()
                                .filter(filter::includes)
                                .toList()
                        : matching;
                if (matching.isEmpty()) {
                    throw new Refusal("The pipeline '" + pipeline.name() + "' has no table that matches " + pattern
                            + ". Names keep their case. To add a table, widen --include.");
                }
                tables.addAll(matching);
            }
            bringBack(tables, setAside, stateStore.inbox());
            for (TableName table : tables) {
                stateStore.inbox().requestCopy(table);
                System.err.println(table
                        + (Catalog.withOutsideTables(state).findOutside(table) != null
                                ? " is outside the pipeline, and will be read again."
                                : " will be copied again."));
            }
        }
        return CommandLine.ExitCode.OK;
    }

    /** Adds the tables that were set aside along with one of these. */
    private static void bringBack(Set<TableName> tables, ControlRecord.SetAside setAside, CommandInbox inbox) {
        for (ControlRecord.SetAside.Entry entry : setAside.tables()) {
            if (entry.follows() != null && tables.contains(entry.follows())) {
                tables.add(entry.table());
            } else if (entry.follows() != null && tables.contains(entry.table())) {
                throw new Refusal("%s cannot come back without %s. Run: literatim recopy %2$s"
                        .formatted(entry.table(), entry.follows()));
            }
        }
        if (!Collections.disjoint(tables, setAside.names())) {
            new ControlRecord.SetAside(setAside.tables().stream()
                            .filter(entry -> !tables.contains(entry.table()))
                            .toList())
                    .leaveIn(inbox);
        }
    }
}
