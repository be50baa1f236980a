package dev.literatim.schema;

import java.util.Locale;

/** The column types, named as {@code information_schema.columns.data_type} names them. */
public enum DataType {
    TINYINT(Family.INTEGER, 1),
    SMALLINT(Family.INTEGER, 2),
    MEDIUMINT(Family.INTEGER, 3),
    INT(Family.INTEGER, 4),
    BIGINT(Family.INTEGER, 8),
    DECIMAL(Family.DECIMAL, 0),
    FLOAT(Family.FLOAT, 4),
    DOUBLE(Family.DOUBLE, 8),
    BIT(Family.BIT, 0),
    YEAR(Family.YEAR, 1),
    DATE(Family.DATE, 3),
    TIME(Family.TIME, 0),
    DATETIME(Family.DATETIME, 0),
    TIMESTAMP(Family.TIMESTAMP, 0),
    CHAR(Family.TEXT, 0),
    VARCHAR(Family.TEXT, 0),
    TINYTEXT(Family.TEXT, 1),
    TEXT(Family.TEXT, 2),
    MEDIUMTEXT(Family.TEXT, 3),
    LONGTEXT(Family.TEXT, 4),
    BINARY(Family.BYTES, 0),
    VARBINARY(Family.BYTES, 0),
    TINYBLOB(Family.BYTES, 1),
    BLOB(Family.BYTES, 2),
    MEDIUMBLOB(Family.BYTES, 3),
    LONGBLOB(Family.BYTES, 4),
    ENUM(Family.ENUM, 0),
    SET(Family.SET, 0),
    JSON(Family.JSON, 4),
    GEOMETRY(Family.GEOMETRY, 4),
    POINT(Family.GEOMETRY, 4),
    LINESTRING(Family.GEOMETRY, 4),
    POLYGON(Family.GEOMETRY, 4),
    MULTIPOINT(Family.GEOMETRY, 4),
    MULTILINESTRING(Family.GEOMETRY, 4),
    MULTIPOLYGON(Family.GEOMETRY, 4),
    GEOMETRYCOLLECTION(Family.GEOMETRY, 4),
    VECTOR(Family.VECTOR, 4),
    UUID(Family.UUID, 16),
    INET4(Family.INET, 4),
    INET6(Family.INET, 16);

    /** Types whose values are spelled alike, and differ only in how much they hold. */
    public enum Family {
        INTEGER,
        DECIMAL,
        FLOAT,
        DOUBLE,
        BIT,
        YEAR,
        DATE,
        TIME,
        DATETIME,
        TIMESTAMP,
        TEXT,
        BYTES,
        ENUM,
        SET,
        JSON,
        GEOMETRY,
        VECTOR,
        UUID,
        INET
    }

    private final Family family;
    private final int width;

    DataType(Family family, int width) {
        this.family = family;
        this.width = width;
    }

    public Family family() {
        return family;
    }

    /** The bytes in a value of a fixed-size type, or in the length of a large object; 0 where the column decides. */
    public int width() {
        return width;
    }

    /** Whether values are stored apart from the row, like a BLOB: such a column is indexed only by a prefix. */
    public boolean largeObject() {
        return switch (family) {
            case TEXT, BYTES, JSON, GEOMETRY, VECTOR -> width > 0;
            default -> false;
        };
    }

    public String sqlName() {
        return name().toLowerCase(Locale.ROOT);
    }
}
