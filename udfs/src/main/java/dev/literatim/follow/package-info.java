/**
 * Decides what each logged statement means for the pipeline's tables, and when a table must be copied. All of it runs
 * on the one thread that reads the log, so every decision has its place in the log's order.
 */
package dev.literatim.follow;
