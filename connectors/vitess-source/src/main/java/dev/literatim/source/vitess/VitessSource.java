package dev.literatim.source.vitess;

import dev.literatim.capture.ChunkSource;
import dev.literatim.capture.CutoverSource;
import dev.literatim.capture.Source;
import dev.literatim.capture.SourceCheck;
import dev.literatim.capture.SourceSettings;
import dev.literatim.capture.SourceStatus;
import dev.literatim.capture.log.ChangeLog;
import dev.literatim.capture.log.LogContext;
import dev.literatim.catalog.PipelineState;
import dev.literatim.catalog.Progress;
import dev.literatim.compare.SourceSession;
import dev.literatim.connector.ControlRecord;
import dev.literatim.connector.StateStore;
import dev.literatim.position.Position;
import dev.literatim.query.ServerCollator;
import dev.literatim.schema.Collator;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.RetriableException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/**
 * How a VitessSource keyspace is read.
 *
 * @param cells where vtgate may pick tablets for a stream; empty if the user has named none
 */
record VitessSource(TabletType tablets, ShardKeys keys, List<String> cells) implements Source {
    public VitessSource {
        cells = List.copyOf(cells);
    }

    /**
     * Left alone, vtgate looks in its own cell. PlanetScale's tablets are under one alias, which its connectors send.
     */
    public List<String> cellsAt(String host) {
        return cells.isEmpty() && host.toLowerCase(Locale.ROOT).endsWith(".psdb.cloud")
                ? List.of("planetscale_operator_default")
                : cells;
    }

    public enum TabletType {
        PRIMARY,
        REPLICA,
        RDONLY
    }

    /** What is done about primary keys, which VitessSource keeps unique only within a shard. */
    public enum ShardKeys {
        /** A table is refused unless its primary key decides its shard. */
        CHECK,
        /** The user says that no two shards have the same key. */
        UNIQUE,
        /** The shard's name becomes a column, and a part of the key. */
        ADD_SHARD
    }

    static VitessSource of(SourceSettings settings) {
        return (VitessSource) settings.source();
    }

    @Override
    public ChangeLog openLog(
            LogContext log, Optional<ControlRecord.Unlogged> unlogged, Supplier<StateStore> stateStores) {
        return VitessChangeLog.open(log);
    }

    @Override
    public Optional<ChunkSource> chunks(SourceSettings settings) {
        return Optional.empty();
    }

    @Override
    public Collator collator(SourceSettings settings) {
        LazyKeyspace keyspace = new LazyKeyspace(settings);
        return new ServerCollator(() -> keyspace.get().anyShard(), keyspace::close);
    }

    @Override
    public SourceSettings pinned(SourceSettings settings) {
        return settings;
    }

    @Override
    public void requireOwn(Progress progress) {
        progress.requireKind(Position.Kind.VGTID);
    }

    @Override
    public Set<String> copyingWithLog(Progress progress) {
        requireOwn(progress);
        return Vgtid.of(progress.position()).copying();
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
            long behind = state.progress().position().lacking(keyspace.logged().toPosition());
            return new SourceStatus(
                    new SourceStatus.Lag(behind, null, behind == 0 ? Long.valueOf(0) : null),
                    null,
                    null,
                    Map.of(),
                    null);
        } catch (Refusal | RetriableException e) {
            return new SourceStatus(null, null, null, Map.of(), e.getMessage());
        }
    }

    @Override
    public Optional<CutoverSource.Opener> cutover() {
        return Optional.empty();
    }
}
