package dev.literatim.connector;

import dev.literatim.schema.TableName;
import java.util.List;
import java.util.Optional;

/** What the job and the other commands leave for each other in the target. */
public interface CommandInbox {
    /** The user has asked for a table to be copied again. */
    record Request(long number, TableName table) {}

    List<Request> requestsAfter(long number);

    void requestCopy(TableName table);

    <T extends ControlRecord> Optional<T> note(Class<T> kind);

    /** Replaces the note of its kind. The pipeline must have been taken over once. */
    void leave(ControlRecord note);

    void erase(Class<? extends ControlRecord> kind);
}
