package dev.literatim.source.mysql.server;

import dev.literatim.schema.Refusal;
import java.util.Set;

/** The source answered with an error that will not pass by itself. */
public final class SourceError extends Refusal {
    private static final long serialVersionUID = 1;

    private final int code;
    private final String answer;

    SourceError(int code, String answer, String message) {
        super(message);
        this.code = code;
        this.answer = answer;
    }

    public int code() {
        return code;
    }

    public String answer() {
        return answer;
    }

    public boolean denied() {
        return Set.of(1044, 1045, 1142, 1143, 1227).contains(code);
    }

    public boolean noSuchTable() {
        return code == 1146 || code == 1049;
    }

    /** The table is gone, lacks a column, or was rebuilt after the snapshot began. */
    public boolean meansAltered() {
        return noSuchTable() || code == 1054 || code == 1412;
    }

    /** A wait for a lock timed out, or ended in a deadlock. */
    public boolean lostToALock() {
        return code == 1205 || code == 1213;
    }
}
