/**
 * What a target implements, beginning at {@link dev.literatim.connector.TargetConnector}, and what it has in common
 * with a source.
 */
package dev.literatim.connector;
