package dev.literatim.sink.sql;

import dev.literatim.config.Endpoint;
import dev.literatim.delivery.ChunkWriter;
import dev.literatim.delivery.Ledger;
import dev.literatim.delivery.LogWriter;
import dev.literatim.delivery.Target;
import dev.literatim.encode.Format;

/**
 * A PostgreSQL, MySQL or MariaDB database as a target.
 *
 * @param overwrite tables that hold rows which are not the pipeline's may be replaced
 */
public record SqlTarget(Endpoint server, Dialect dialect, String pipeline, String controlSchema, boolean overwrite)
        implements Target {
    @Override
    public Format format() {
        return dialect.format();
    }

    @Override
    public Ledger openLedger() {
        return new SqlLedger(connect());
    }

    @Override
    public LogWriter openLogWriter(long epoch) {
        return new SqlLogWriter(connect().enlisted(), epoch, overwrite);
    }

    @Override
    public ChunkWriter openChunkWriter(long epoch) {
        return new SqlChunkWriter(connect().enlisted(), epoch);
    }

    private Control connect() {
        return new Control(new SqlSession(server, dialect), pipeline, controlSchema);
    }
}
