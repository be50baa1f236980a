/**
 * All that SQL targets share: the control tables, and the order in which rows, cascades, DDL and the position are
 * written. What differs between servers is behind {@link dev.literatim.sink.sql.Dialect}.
 */
package dev.literatim.sink.sql;
