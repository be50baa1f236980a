/**
 * Copies tables without locks: in chunks of their key, each from a snapshot of its own, or whole from one snapshot at a
 * known position. Keys are only ever compared by the source.
 */
package dev.literatim.source.snapshot;
