package dev.literatim.sink.sql;

import dev.literatim.apply.NetChanges;
import dev.literatim.config.Endpoint;
import dev.literatim.delivery.ChunkWriter;
import dev.literatim.delivery.StateStore;
import dev.literatim.delivery.Target;
import dev.literatim.encode.Format;
import dev.literatim.engine.TargetWriter;
import dev.literatim.mapping.MappedCatalog;
import dev.literatim.mapping.Mapping;
import java.util.Optional;

/**
 * A PostgreSQL, MySQL or MariaDB database as a target.
 *
 * @param overwrite tables that hold rows which are not the pipeline's may be replaced
 * @param writers how many connections apply the log
 */
public record SqlTarget(
        Endpoint server,
        Dialect dialect,
        @Override Mapping mapping,
        @Override String pipeline,
        String controlSchema,
        boolean overwrite,
        Rows rows,
        int writers)
        implements Target {
    /** What the writer may assume about the rows that a change finds. */
    public enum Rows {
        /** They are the source's, and a missing one stops the job. */
        EXACT,
        /** The tables were never copied: they may be empty, or hold rows that the user loaded. */
        ADOPTED,
        /**
         * Some may be missing or there already: during a repair, or because the source sends copied rows at least once.
         */
        SUSPECT
    }

    public SqlTarget underRepair() {
        return new SqlTarget(
                server,
                dialect,
                mapping,
                pipeline,
                controlSchema,
                overwrite,
                rows == Rows.EXACT ? Rows.SUSPECT : rows,
                writers);
    }

    @Override
    public Format format() {
        return mapping.over(dialect.format());
    }

    @Override
    public StateStore openState() {
        return new SqlStateStore(this);
    }

    @Override
    public TargetWriter openWriter(long epoch) {
        return new SqlLogWriter(connectWriter(epoch), epoch, this);
    }

    @Override
    public Optional<ChunkWriter.Opener> parallelLoad() {
        return Optional.of(epoch -> new SqlChunkWriter(connectWriter(epoch), epoch));
    }

    @Override
    public String description() {
        return dialect.product() + " at " + server;
    }

    public SqlCopy openCopy() {
        return new SqlCopy(connect());
    }

    NetChanges.Baseline baseline() {
        return rows == Rows.EXACT ? NetChanges.Baseline.EXACT : NetChanges.Baseline.UNCERTAIN;
    }

    /** Refuses an address that leads to several servers. */
    public void requireOneServer() {
        ServerMark.requireOneServer(this);
    }

    Control connectWriter(long epoch) {
        return ServerMark.require(connect(), epoch, this).enlisted();
    }

    Control connect() {
        return new Control(new SqlSession(server, dialect), pipeline, controlSchema, new MappedCatalog(mapping));
    }
}
