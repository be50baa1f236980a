package dev.literatim.table;

import dev.literatim.mapping.Encoding;
import dev.literatim.schema.Column;
import dev.literatim.schema.TableName;
import java.io.Serializable;
import java.util.List;

/**
 * The options in which the scans of one source may differ.
 *
 * @param appends each change is a row of its own
 * @param copied the scan begins with all its table's rows
 */
record RowOptions(
        boolean appends, OnTruncate onTruncate, boolean nullForZeroDates, List<Encoding> encodings, boolean copied)
        implements Serializable {
    /** What happens to the rows that a scan has given, when their table is emptied or read again. */
    enum OnTruncate {
        RETRACT,
        STOP
    }

    boolean recodes(TableName table, Column column) {
        return encodings.stream().anyMatch(encoding -> encoding.covers(table, column));
    }
}
