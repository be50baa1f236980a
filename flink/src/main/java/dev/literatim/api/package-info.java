/**
 * Lets a Flink job of your own take a database's rows and changes as a stream. Start at
 * {@link dev.literatim.api.ChangeStream}. This is the only package whose classes are meant for other programs.
 */
package dev.literatim.api;
