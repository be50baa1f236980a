package dev.literatim.source.vitess;

import dev.literatim.capture.SourceCheck;
import dev.literatim.capture.SourceSettings;
import dev.literatim.catalog.PipelineState;
import dev.literatim.connector.ControlRecord;
import dev.literatim.connector.Finding;
import dev.literatim.connector.StateStore;
import dev.literatim.schema.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Checks a Vitess keyspace. */
record KeyspaceCheck(SourceSettings settings, Keyspace keyspace) implements SourceCheck {
    @Override
    public Optional<String> serverIdentity() {
        return Optional.empty();
    }

    @Override
    public List<String> unmatched() {
        return VitessChecks.unmatched(keyspace, settings);
    }

    @Override
    public List<String> problems(Supplier<StateStore> stateStores) {
        return VitessChecks.logProblems(keyspace);
    }

    @Override
    public List<Table> review(Supplier<StateStore> stateStores, List<Finding> findings) {
        Stream.concat(VitessChecks.logProblems(keyspace).stream(), unmatched().stream())
                .map(Finding::problem)
                .forEach(findings::add);
        Finding.collecting(findings, () -> VitessChecks.probe(keyspace));
        VitessTables definitions = new VitessTables(keyspace, settings.literalLabels());
        List<Table> tables = new ArrayList<>();
        keyspace.tables()
                .forEach(name -> Finding.collecting(
                        findings,
                        () -> definitions.read(name).ifPresent(table -> {
                            settings.policy().mapping().table(table);
                            settings.policy().format().requireFit(table);
                            tables.add(table);
                        })));
        return tables;
    }

    @Override
    public void reviewHistory(
            @Nullable PipelineState state, Optional<ControlRecord.Unlogged> unlogged, List<Finding> findings) {
        if (state != null && settings.onPurge() == SourceSettings.OnPurge.STOP) {
            ShardHistory.require(keyspace, Vgtid.of(state.progress().position()));
        }
    }

    @Override
    public void close() {
        keyspace.close();
    }
}
