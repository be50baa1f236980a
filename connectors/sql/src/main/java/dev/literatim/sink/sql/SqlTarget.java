package dev.literatim.sink.sql;

import dev.literatim.apply.NetChanges;
import dev.literatim.compare.TargetReader;
import dev.literatim.config.Endpoint;
import dev.literatim.connector.ApplicationDatabase;
import dev.literatim.connector.ChunkWriter;
import dev.literatim.connector.InitialRows;
import dev.literatim.connector.Removal;
import dev.literatim.connector.StateStore;
import dev.literatim.connector.Target;
import dev.literatim.connector.TargetCheck;
import dev.literatim.encode.Format;
import dev.literatim.engine.TargetWriter;
import dev.literatim.mapping.MappedCatalog;
import dev.literatim.mapping.Mapping;
import dev.literatim.schema.Collator;
import dev.literatim.schema.Table;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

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
        InitialRows rows,
        int writers)
        implements Target {

    @Override
    public SqlTarget underRepair() {
        return new SqlTarget(
                server,
                dialect,
                mapping,
                pipeline,
                controlSchema,
                overwrite,
                rows == InitialRows.EXACT ? InitialRows.SUSPECT : rows,
                writers);
    }

    @Override
    public Format format() {
        return mapping.over(dialect.format());
    }

    @Override
    public Format recordedFormat() {
        if (!dialect.convertsForPremade()) {
            return format();
        }
        Control control = connectRecorded();
        control.session().close();
        return control.format();
    }

    @Override
    public SqlTarget surveyedFor(List<Table> tables) {
        Control control = connect();
        try (SqlSession unused = control.session()) {
            return new SqlTarget(
                    server,
                    dialect.into(new PremadeTables(control).foreseen(tables, overwrite)),
                    mapping,
                    pipeline,
                    controlSchema,
                    overwrite,
                    rows,
                    writers);
        }
    }

    @Override
    public StateStore openState() {
        return new SqlStateStore(this);
    }

    @Override
    public TargetWriter openWriter(long epoch, Collator collator) {
        return new SqlLogWriter(connectWriter(epoch), epoch, this);
    }

    @Override
    public Optional<ChunkWriter.Opener> parallelLoad() {
        return Optional.of(epoch -> new SqlChunkWriter(connectWriter(epoch), epoch));
    }

    @Override
    public Removal openRemoval() {
        return new SqlRemoval(connect(), controlSchema);
    }

    @Override
    public String description() {
        return dialect.product() + " at " + server;
    }

    public SqlCopy openCopy() {
        return new SqlCopy(connect());
    }

    NetChanges.Baseline baseline() {
        return rows == InitialRows.EXACT ? NetChanges.Baseline.EXACT : NetChanges.Baseline.UNCERTAIN;
    }

    /** Refuses an address that leads to several servers. */
    public void requireOneServer() {
        ServerMark.requireOneServer(this);
    }

    Control connectWriter(long epoch) {
        return withPremadeTables(ServerMark.require(connect(), epoch, this).enlisted());
    }

    /** For a pipeline that has been taken over once. */
    Control connectRecorded() {
        return withPremadeTables(connect());
    }

    static Control withPremadeTables(Control control) {
        try {
            return control.withPremadeTables();
        } catch (RuntimeException e) {
            control.session().close();
            throw e;
        }
    }

    Control connect() {
        return new Control(new SqlSession(server, dialect), pipeline, controlSchema, new MappedCatalog(mapping));
    }

    @Override
    public void check(TargetCheck check) {
        try (SqlCopy copy = openCopy()) {
            SqlReview review = new SqlReview(this, copy, check.findings());
            review.review(check.tables(), check.histories(), check.owned());
            review.reviewOwned(check.tables(), check.policy());
        }
    }

    @Override
    public Optional<Supplier<TargetReader>> reader() {
        return Optional.of(() -> new SqlReader(this));
    }

    @Override
    public Optional<ApplicationDatabase> database() {
        return Optional.of(new SqlDatabase(this));
    }
}
