/**
 * What the Java API and the SQL connector have in place of a target: the source's batches become one ordered stream of
 * changes, whose state is all in Flink's checkpoints.
 */
package dev.literatim.flink.sequence;
