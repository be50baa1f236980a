/**
 * The two Flink sinks: one writer that applies the log in order, and many that load chunks. Each kind of target is a
 * package below this one.
 */
package dev.literatim.sink;
