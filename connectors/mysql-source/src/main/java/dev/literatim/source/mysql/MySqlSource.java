package dev.literatim.source.mysql;

import dev.literatim.capture.ChunkSource;
import dev.literatim.capture.CutoverSource;
import dev.literatim.capture.Source;
import dev.literatim.capture.SourceCheck;
import dev.literatim.capture.SourceSettings;
import dev.literatim.capture.SourceStatus;
import dev.literatim.capture.log.ChangeLog;
import dev.literatim.capture.log.LogContext;
import dev.literatim.capture.signal.Signal;
import dev.literatim.catalog.PipelineState;
import dev.literatim.catalog.Progress;
import dev.literatim.compare.SourceSession;
import dev.literatim.connector.ControlRecord;
import dev.literatim.connector.StateStore;
import dev.literatim.position.Position;
import dev.literatim.query.ServerCollator;
import dev.literatim.schema.Collator;
import dev.literatim.source.mysql.binlog.BinlogChangeLog;
import dev.literatim.source.mysql.server.LazyConnection;
import dev.literatim.source.mysql.server.LogSettings;
import dev.literatim.source.mysql.server.SourceConnection;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** One MySQL or MariaDB server, whose tables are read in chunks beside its binlog. */
public record MySqlSource() implements Source {
    @Override
    public ChangeLog openLog(
            LogContext log, Optional<ControlRecord.Unlogged> unlogged, Supplier<StateStore> stateStores) {
        SourceSettings settings = log.settings();
        try (SourceConnection source = SourceConnection.open(settings.server())) {
            Optional<String> cause =
                    log.stored() == null || log.stored().position().equals(Position.NONE)
                            ? UnloggedSource.cause(settings, source)
                            : Optional.empty();
            if (cause.isPresent()) {
                return new UnloggedCopy(log, source, cause.get());
            }
            LogSettings.require(SourceMonitor.problems(settings, source, stateStores));
        }
        return new BinlogChangeLog(log, SourceConnection.characterSets(settings.server()), unlogged);
    }

    @Override
    public void monitor(SourceSettings settings, Supplier<StateStore> stateStores, Consumer<Signal> follower)
            throws InterruptedException {
        SourceMonitor.run(settings, stateStores, follower);
    }

    @Override
    public Optional<ChunkSource> chunks(SourceSettings settings) {
        return Optional.of(new ServerChunks(SourceConnection.characterSets(settings.server())));
    }

    @Override
    public Collator collator(SourceSettings settings) {
        LazyConnection connection = new LazyConnection(settings.server());
        return new ServerCollator(connection::get, connection::close);
    }

    @Override
    public SourceSettings pinned(SourceSettings settings) {
        return SourceConnection.pin(settings);
    }

    @Override
    public void requireOwn(Progress progress) {
        progress.requireKind(Position.Kind.GTID_SET);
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
