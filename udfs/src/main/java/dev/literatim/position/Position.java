package dev.literatim.position;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import java.io.Serializable;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An immutable place in a source's log. It is stored, shown and compared for equality as the source's own text. That
 * text can be hundreds of kilobytes long, and most positions are only passed on, so it is parsed when first needed.
 */
public final class Position implements Serializable {
    /** Before the first transaction. */
    public static final Position EMPTY = new Position("");

    static final String WITHOUT_LOG = "none";

    /** Of a copy from a source that has no usable log. */
    public static final Position NONE = new Position(WITHOUT_LOG);

    private static final long serialVersionUID = 1;

    /** The form of a position's text. */
    public enum Kind {
        /** MySQL's or MariaDB's. */
        GTID_SET,
        /** A file and an offset, from MySQL without GTIDs. */
        OFFSET,
        /** See {@link #NONE}. */
        NONE,
        /** A GTID set for each Vitess shard, and how far each table's copy has come. */
        VGTID
    }

    private final String text;

    /** Never changed or handed out, so threads can share it. */
    private transient volatile @Nullable GtidSet parsed;

    private Position(String text) {
        this.text = text;
    }

    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    public static Position of(String text) {
        return new Position(text);
    }

    public Kind kind() {
        return text.startsWith("{")
                ? Kind.VGTID
                : text.equals(WITHOUT_LOG) ? Kind.NONE : BinlogOffset.isOne(text) ? Kind.OFFSET : Kind.GTID_SET;
    }

    /** Null unless it is of that kind. */
    public @Nullable BinlogOffset offset() {
        return kind() == Kind.OFFSET ? parsed().end() : null;
    }

    public boolean contains(Gtid gtid) {
        return parsed().contains(gtid);
    }

    public boolean contains(Position other) {
        return lacking(other) == 0;
    }

    /** See {@link GtidSet#lacking}. */
    public long lacking(Position other) {
        return parsed().lacking(other.parsed());
    }

    /** Enough of this position to show which transactions it has beyond an earlier one. */
    public Position beyond(Position earlier) {
        if (kind() != Kind.GTID_SET) {
            return this;
        }
        Set<String> same = new HashSet<>(List.of(earlier.text.split(",", -1)));
        return of(Stream.of(text.split(",", -1))
                .filter(item -> !same.contains(item))
                .collect(joining(",")));
    }

    /** A copy of its transactions, which the caller may change. */
    public GtidSet toGtidSet() {
        return parsed().copy();
    }

    GtidSet parsed() {
        GtidSet known = parsed;
        return known != null ? known : parseOnce();
    }

    private synchronized GtidSet parseOnce() {
        GtidSet known = parsed;
        if (known == null) {
            known = GtidSet.parse(text);
            parsed = known;
        }
        return known;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Position position && text.equals(position.text);
    }

    @Override
    public int hashCode() {
        return text.hashCode();
    }

    @JsonValue
    @Override
    public String toString() {
        return text;
    }
}
