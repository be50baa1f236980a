/**
 * What the source and the sinks need from any kind of target: a record of the pipeline, and its writers. A new target
 * is a new package under {@code sink} that implements these.
 */
package dev.literatim.delivery;
