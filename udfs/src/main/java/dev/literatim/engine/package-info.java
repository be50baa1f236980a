/**
 * How the log is applied, whatever the target: live changes go to their tables, those of a table that is being copied
 * wait in a spool, and schema operations take effect between transactions. A target supplies a
 * {@link dev.literatim.engine.TargetWriter}.
 */
package dev.literatim.engine;
