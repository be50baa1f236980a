package dev.literatim.source.vitess;

import dev.literatim.catalog.PipelineState;
import dev.literatim.catalog.Progress;
import dev.literatim.compare.SourceSession;
import dev.literatim.config.SourceSettings;
import dev.literatim.delivery.ControlRecord;
import dev.literatim.delivery.CutoverSource;
import dev.literatim.delivery.Source;
import dev.literatim.delivery.SourceCheck;
import dev.literatim.delivery.SourceStatus;
import dev.literatim.position.Position;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.RetriableException;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** A Vitess keyspace, whose stream brings both the copied rows and the changes. */
public record VitessSource() implements Source {
    @Override
    public SourceSettings pinned(SourceSettings settings) {
        return settings;
    }

    @Override
    public void requireOwn(Progress progress) {
        Vgtid.requireKind(progress.position(), true);
    }

    @Override
    public Set<String> copyingWithLog(Progress progress) {
        return Vgtid.parse(progress.position()).copying();
    }

    @Override
    public SourceSession openSession(SourceSettings settings) {
        return new KeyspaceSession(settings);
    }

    @Override
    public SourceCheck openCheck(SourceSettings settings) {
        return new KeyspaceCheck(settings, new Keyspace(settings));
    }

    @Override
    public SourceStatus status(
            SourceSettings settings, PipelineState state, Optional<ControlRecord.Unlogged> unlogged) {
        try (Keyspace keyspace = new Keyspace(settings)) {
            long behind = Position.parse(state.progress().position()).lacking(keyspace.logged());
            return new SourceStatus(
                    new SourceStatus.Lag(behind, behind == 0 ? Long.valueOf(0) : null), null, null, Map.of(), null);
        } catch (Refusal | RetriableException e) {
            return new SourceStatus(null, null, null, Map.of(), e.getMessage());
        }
    }

    @Override
    public Optional<CutoverSource.Opener> cutover() {
        return Optional.empty();
    }
}
