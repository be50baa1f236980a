/**
 * The FLIP-27 source. Its enumerator takes the pipeline over in the target, gives the log to the first reader, and
 * hands chunks to all of them. Each attempt starts afresh from the target's record, which a checkpoint can never be
 * more right than.
 */
package dev.literatim.flink.source;
