/**
 * The loop that follows a source's change log, whatever the source. {@link dev.literatim.capture.log.LogFollower}
 * decides when to flush, copy, recover and stop, and each kind of source supplies a
 * {@link dev.literatim.capture.log.ChangeLog}.
 */
package dev.literatim.capture.log;
