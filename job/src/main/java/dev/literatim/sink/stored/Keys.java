package dev.literatim.sink.stored;

import dev.literatim.delivery.Note;

/** The keys of the records beside the {@link Head}. */
public final class Keys {
    static final String TABLES = "table/";
    public static final String REQUESTS = "request/";

    private Keys() {}

    static String chunks(long copy) {
        return "chunk/" + copy + "/";
    }

    public static String note(Class<? extends Note> kind) {
        return "note/" + Note.nameOf(kind);
    }
}
