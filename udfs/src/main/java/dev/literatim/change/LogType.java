package dev.literatim.change;

import dev.literatim.bytes.Damaged;

/** The binlog's column types. */
public enum LogType {
    TINY(1),
    SHORT(2),
    LONG(3),
    FLOAT(4),
    DOUBLE(5),
    OLD_TIMESTAMP(7),
    LONGLONG(8),
    INT24(9),
    DATE(10),
    OLD_TIME(11),
    OLD_DATETIME(12),
    YEAR(13),
    VARCHAR(15),
    BIT(16),
    TIMESTAMP(17),
    DATETIME(18),
    TIME(19),
    BLOB_COMPRESSED(140),
    VARCHAR_COMPRESSED(141),
    VECTOR(242),
    JSON(245),
    DECIMAL(246),
    ENUM(247),
    SET(248),
    BLOB(252),
    STRING(254),
    GEOMETRY(255);

    private final int code;

    LogType(int code) {
        this.code = code;
    }

    public static LogType of(int code) {
        for (LogType type : values()) {
            if (type.code == code) {
                return type;
            }
        }
        throw new Damaged("the unknown column type " + code);
    }
}
