/**
 * The definitions of tables that hold more than one source table's present rows: merged shards, deleted rows and
 * histories. Such a table has the union of the columns that its rows were written with. A target stores the
 * {@link dev.literatim.union.UnionTable} beside the table, so that several pipelines can share it.
 */
package dev.literatim.union;
