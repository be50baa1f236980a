package dev.literatim.cli;

import dev.literatim.catalog.PipelineState;
import dev.literatim.catalog.TableFilter;
import dev.literatim.catalog.TableState;
import dev.literatim.delivery.Ledger;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.TableName;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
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
            description = "The tables, with * and ? as wildcards.")
    private List<String> patterns = new ArrayList<>();

    @CommandLine.Mixin
    private PipelineOptions pipeline = new PipelineOptions();

    @Override
    public Integer call() {
        try (Ledger ledger = pipeline.target().openLedger()) {
            PipelineState state = ledger.state();
            if (state == null) {
                throw new Refusal("The target has no pipeline named '" + pipeline.name()
                        + "'. Give the same --target and --name as for run.");
            }
            Set<TableName> tables = new LinkedHashSet<>();
            for (String pattern : pipeline.patterns("recopy", patterns)) {
                TableFilter filter = new TableFilter(List.of(pattern), List.of());
                List<TableName> matching = state.tables().stream()
                        .filter(table -> table.phase() != TableState.Phase.KEPT)
                        .map(TableState::name)
                        .filter(filter::includes)
                        .toList();
                if (matching.isEmpty()) {
                    throw new Refusal("The pipeline '" + pipeline.name() + "' has no table that matches " + pattern
                            + ". Names keep their case. To add a table, widen --include.");
                }
                tables.addAll(matching);
            }
            for (TableName table : tables) {
                ledger.requestCopy(table);
                System.err.println(table + " will be copied again.");
            }
        }
        return CommandLine.ExitCode.OK;
    }
}
