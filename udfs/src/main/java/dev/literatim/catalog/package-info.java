/**
 * What a pipeline must remember: its position, its tables with their definitions and phases, and the progress of their
 * copies. Checkpoints and targets store these records in one versioned JSON form, so their names are a promise.
 */
package dev.literatim.catalog;
