package dev.literatim.source.mysql;

import dev.literatim.catalog.PipelineState;
import dev.literatim.catalog.Progress;
import dev.literatim.compare.SourceSession;
import dev.literatim.config.SourceSettings;
import dev.literatim.delivery.ControlRecord;
import dev.literatim.delivery.CutoverSource;
import dev.literatim.delivery.Source;
import dev.literatim.delivery.SourceCheck;
import dev.literatim.delivery.SourceStatus;
import dev.literatim.source.server.SourceConnection;
import dev.literatim.source.vitess.Vgtid;
import java.util.Optional;
import java.util.Set;

/** One MySQL or MariaDB server, whose tables are read in chunks beside its binlog. */
public record MySqlSource() implements Source {
    @Override
    public SourceSettings pinned(SourceSettings settings) {
        return SourceConnection.pin(settings);
    }

    @Override
    public void requireOwn(Progress progress) {
        Vgtid.requireKind(progress.position(), false);
    }

    @Override
    public Set<String> copyingWithLog(Progress progress) {
        return Set.of();
    }

    @Override
    public SourceSession openSession(SourceSettings settings) {
        return new ServerSession(settings);
    }

    @Override
    public SourceCheck openCheck(SourceSettings settings) {
        return new ServerCheck(settings, SourceConnection.open(settings.server()));
    }

    @Override
    public SourceStatus status(
            SourceSettings settings, PipelineState state, Optional<ControlRecord.Unlogged> unlogged) {
        return ServerStatus.of(settings, state, unlogged);
    }

    @Override
    public Optional<CutoverSource.Opener> cutover() {
        return Optional.of(ServerCutover::new);
    }
}
