package dev.literatim.sink.stored;

import dev.literatim.delivery.ControlRecord;

/** The keys of the records beside the {@link CommitRecord}. */
public final class RecordKeys {
    static final String TABLES = "table/";
    public static final String REQUESTS = "request/";

    private RecordKeys() {}

    static String chunks(long copy) {
        return "chunk/" + copy + "/";
    }

    public static String note(Class<? extends ControlRecord> kind) {
        return "note/" + ControlRecord.nameOf(kind);
    }
}
