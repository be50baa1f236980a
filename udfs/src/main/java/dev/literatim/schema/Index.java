package dev.literatim.schema;

import java.util.List;

/**
 * An index under the name that the server gave it.
 *
 * @param hashed MariaDB enforces this unique index through a hidden hash column, which its binlog includes
 * @param implicit the server made it for a foreign key; only logged DDL shows that
 */
public record Index(String name, Kind kind, List<Part> parts, boolean hashed, boolean implicit) {
    public Index {
        parts = List.copyOf(parts);
    }

    public enum Kind {
        PRIMARY,
        UNIQUE,
        PLAIN,
        FULLTEXT,
        SPATIAL,
        VECTOR
    }

    /**
     * One part of an index.
     *
     * @param column the column's id, or {@link #EXPRESSION}
     * @param prefix how many characters or bytes are indexed; 0 for all
     */
    public record Part(int column, int prefix, boolean descending) {
        public static final int EXPRESSION = -1;
    }

    public boolean unique() {
        return kind == Kind.PRIMARY || kind == Kind.UNIQUE;
    }

    public boolean onColumnsOnly() {
        return parts.stream().allMatch(part -> part.column() != Part.EXPRESSION);
    }

    /** Whether it is an ordinary index over columns, which every SQL target has a counterpart to. */
    public boolean ordinary() {
        return (unique() || kind == Kind.PLAIN) && onColumnsOnly() && !hashed;
    }

    public Index asPlain() {
        return new Index(name, Kind.PLAIN, parts, hashed, implicit);
    }

    public Index withName(String changed) {
        return new Index(changed, kind, parts, hashed, implicit);
    }
}
