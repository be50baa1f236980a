/**
 * The state store and the writer for targets that have no tables to keep a record in. Such a target supplies a
 * {@link dev.literatim.keyvalue.KeyValueStore} for the record and a {@link dev.literatim.keyvalue.DataWriter} for the
 * rows.
 */
package dev.literatim.keyvalue;
