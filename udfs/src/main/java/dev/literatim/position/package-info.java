/**
 * Places in a source's log, as sets of completed transactions. Such sets are only partly ordered and have no upper
 * size, so the one question to ask of them is whether one contains another.
 *
 * <p>{@link dev.literatim.position.Position} is the value that is stored and passed around. A source that reads its log
 * keeps a {@link dev.literatim.position.GtidSet}, which grows in place.
 */
package dev.literatim.position;
