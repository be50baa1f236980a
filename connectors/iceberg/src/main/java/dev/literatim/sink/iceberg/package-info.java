/**
 * The Apache Iceberg target. Rows go into Parquet files as they come. A commit is first decided in the pipeline's
 * control table, which fences off other jobs, and then made in each table: there its removed keys become position
 * deletes, in whichever files the table has by then.
 */
package dev.literatim.sink.iceberg;
