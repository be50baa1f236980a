/**
 * The command line: its options, the checks before a run, the local Flink cluster, and the progress display. Data goes
 * to standard output and everything else to standard error.
 */
package dev.literatim.cli;
