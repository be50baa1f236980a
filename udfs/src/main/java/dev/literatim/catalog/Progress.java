package dev.literatim.catalog;

import dev.literatim.position.Position;
import dev.literatim.schema.Refusal;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How far a pipeline has come. It is only ever taken between transactions.
 *
 * @param position the completed transactions
 * @param sourceMillis when the source logged the last of them
 * @param lastId the highest id given to a table or a copy
 * @param lastRequest the number of the last request for a new copy that has been acted on
 * @param prepared for each XA transaction that is prepared but not decided, the position just before its rows, oldest
 *     first; a restart reads the log again from there. It is {@link #NO_ROWS} if none of them are the pipeline's
 * @param bookmark null for Vitess, and until the position has been found in the source's files
 */
public record Progress(
        Position position,
        long sourceMillis,
        long lastId,
        long lastRequest,
        Map<String, String> prepared,
        @Nullable Bookmark bookmark) {
    public static final String NO_ROWS = "none";

    public Progress {
        prepared = Collections.unmodifiableMap(new LinkedHashMap<>(prepared));
    }

    public Progress at(Position otherPosition) {
        return new Progress(otherPosition, sourceMillis, lastId, lastRequest, prepared, bookmark);
    }

    /** Refuses a position that was made from the other kind of source. */
    public void requireKind(Position.Kind kind) {
        if ((position.kind() == Position.Kind.VGTID) != (kind == Position.Kind.VGTID)) {
            throw new Refusal("This pipeline was copied from "
                    + switch (position.kind()) {
                        case GTID_SET, OFFSET, NONE -> "a MySQL or MariaDB server";
                        case VGTID -> "Vitess";
                    }
                    + ", and --source names another kind of source.\nStart again under another --name.");
        }
    }
}
