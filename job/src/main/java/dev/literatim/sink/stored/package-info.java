/**
 * The state store and the writer for targets that have no tables to keep a record in. Such a target supplies a
 * {@link dev.literatim.sink.stored.KeyValueStore} for the record and an {@link dev.literatim.sink.stored.DataWriter}
 * for the rows.
 */
package dev.literatim.sink.stored;
