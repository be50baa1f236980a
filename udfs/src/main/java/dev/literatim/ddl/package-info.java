/**
 * Reads the statements that a binlog or SHOW CREATE TABLE holds, and works out what they do to a table's definition.
 * Expressions stay opaque text. Whether a statement concerns the pipeline is for the caller to decide.
 */
package dev.literatim.ddl;
