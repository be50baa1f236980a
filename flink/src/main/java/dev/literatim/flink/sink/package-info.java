/** The two Flink sinks: one writer that applies the log in order, and many that load chunks. */
package dev.literatim.flink.sink;
