package dev.literatim.sink.sql;

import dev.literatim.connector.CommandInbox;
import dev.literatim.connector.ControlRecord;
import dev.literatim.schema.TableName;
import java.util.List;
import java.util.Optional;

/** Requests and control records, each in a control table. */
final class SqlCommandInbox implements CommandInbox {
    private final SqlStateStore store;
    private final Control control;
    private final SqlSession session;

    SqlCommandInbox(SqlStateStore store, Control control) {
        this.store = store;
        this.control = control;
        session = control.session();
    }

    @Override
    public List<Request> requestsAfter(long number) {
        return store.committed(control.requestsAfter(number));
    }

    @Override
    public void requestCopy(TableName table) {
        control.requestCopy(table);
        session.commit();
    }

    @Override
    public <T extends ControlRecord> Optional<T> note(Class<T> kind) {
        return store.committed(store.tablesExist() ? new ControlRecords(control).read(kind) : Optional.empty());
    }

    @Override
    public void leave(ControlRecord note) {
        new ControlRecords(control).write(note);
        session.commit();
    }

    @Override
    public void erase(Class<? extends ControlRecord> kind) {
        new ControlRecords(control).erase(kind);
        session.commit();
    }
}
