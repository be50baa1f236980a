package dev.literatim.sink.mysql;

import dev.literatim.sink.sql.LockWaits;
import dev.literatim.sink.sql.SqlSession;
import java.sql.SQLException;

/** DDL commits by itself here, so a statement that gives up holds no lock afterwards. */
record MySqlLockWaits(SqlSession session) implements LockWaits {
    private static final int TIMED_OUT = 1205;

    @Override
    public boolean transactional() {
        return false;
    }

    @Override
    public void begin() {
        session.execute("SET SESSION lock_wait_timeout = 1");
    }

    @Override
    public void end() {
        session.execute("SET SESSION lock_wait_timeout = " + MySqlSettings.LONG_WAIT_SECONDS);
    }

    @Override
    public void undo() {
        session.rollBack();
        end();
    }

    @Override
    public boolean timedOut(SQLException failure) {
        return failure.getErrorCode() == TIMED_OUT;
    }

    @Override
    public boolean shutsOutReaders() {
        return false;
    }

    @Override
    public boolean holdsOthersUp() {
        return false;
    }

    @Override
    public String holders(String statement) {
        return "A long query or an open transaction has the table: see SHOW PROCESSLIST and information_schema.innodb_trx.";
    }
}
