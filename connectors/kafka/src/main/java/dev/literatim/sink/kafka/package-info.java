/**
 * Kafka topics as a target. Each Kafka transaction holds whole source transactions together with the pipeline's
 * position, which is in a compacted topic, so a {@code read_committed} consumer sees each change once whatever becomes
 * of Flink's checkpoints. Rows that go without the log naming them are found by reading the topic back.
 */
package dev.literatim.sink.kafka;
