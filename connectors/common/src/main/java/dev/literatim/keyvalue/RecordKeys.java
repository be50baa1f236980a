package dev.literatim.keyvalue;

import dev.literatim.connector.ControlRecord;

/** The keys of the records beside the {@link CommitRecord}. */
public final class RecordKeys {
    static final String TABLES = "table/";
    public static final String REQUESTS = "request/";

    private RecordKeys() {}

    public static String chunks(long copy) {
        return "chunk/" + copy + "/";
    }

    public static String note(Class<? extends ControlRecord> kind) {
        return "note/" + ControlRecord.nameOf(kind);
    }
}
