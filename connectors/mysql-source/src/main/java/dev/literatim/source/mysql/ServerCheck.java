package dev.literatim.source.mysql;

import static java.util.Objects.requireNonNull;

import dev.literatim.capture.SourceCheck;
import dev.literatim.capture.SourceSettings;
import dev.literatim.catalog.PipelineState;
import dev.literatim.catalog.TableFilter;
import dev.literatim.connector.ControlRecord;
import dev.literatim.connector.Finding;
import dev.literatim.connector.StateStore;
import dev.literatim.position.Position;
import dev.literatim.schema.Table;
import dev.literatim.source.mysql.binlog.History;
import dev.literatim.source.mysql.binlog.StartPoints;
import dev.literatim.source.mysql.server.LogSettings;
import dev.literatim.source.mysql.server.SourceChecks;
import dev.literatim.source.mysql.server.SourceConnection;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Checks a MySQL or MariaDB source. */
record ServerCheck(SourceSettings settings, SourceConnection source) implements SourceCheck {
    @Override
    public Optional<String> serverIdentity() {
        return Optional.of(source.identity());
    }

    @Override
    public List<String> unmatched() {
        return SourceChecks.unmatched(source, settings);
    }

    @Override
    public List<String> problems(Supplier<StateStore> stateStores) {
        List<String> problems = new ArrayList<>();
        Optional<Finding> unlogged = UnloggedSource.cause(settings, source, stateStores)
                .map(cause -> UnloggedSource.verdict(settings, source, cause));
        if (unlogged.isEmpty()) {
            SourceMonitor.problems(settings, source, stateStores).forEach(problem -> problems.add(problem.message()));
        }
        unlogged.filter(finding -> finding.level() == Finding.Level.PROBLEM)
                .ifPresent(problem -> problems.add(problem.text() + "\n" + problem.fix()));
        TableFilter filter = settings.policy().filter();
        if (!filter.exclude().isEmpty()) {
            try (StateStore stateStore = stateStores.get()) {
                problems.addAll(SourceChecks.mistypedExclusions(source, filter, stateStore.state()));
            }
        }
        return problems;
    }

    @Override
    public List<Table> review(Supplier<StateStore> stateStores, List<Finding> findings) {
        ServerReview review = new ServerReview(settings, source, findings);
        Finding.collecting(
                findings,
                () -> UnloggedSource.cause(settings, source, stateStores)
                        .map(cause -> UnloggedSource.forecast(settings, source, cause))
                        .ifPresentOrElse(findings::add, () -> review.log(stateStores)));
        return review.tables(SourceConnection.characterSets(settings.server()));
    }

    @Override
    public void reviewHistory(
            @Nullable PipelineState state, Optional<ControlRecord.Unlogged> unlogged, List<Finding> findings) {
        if (state == null && settings.startup().from() == null) {
            return;
        }
        SourceChecks.mistypedExclusions(source, settings.policy().filter(), state)
                .forEach(problem -> findings.add(Finding.problem(problem)));
        if (LogSettings.problems(source, settings).isEmpty()
                && UnloggedSource.cause(settings, source).isEmpty()) {
            Position from = state == null
                    ? requireNonNull(StartPoints.find(settings, source))
                    : state.progress().position();
            new History(settings, source)
                    .forecast(from, state == null ? null : state.progress().bookmark(), unlogged)
                    .ifPresent(reason -> findings.add(new Finding(
                            Finding.Level.WARNING, "Every table will be copied again, since " + reason + ".", null)));
        }
    }

    @Override
    public void close() {
        source.close();
    }
}
