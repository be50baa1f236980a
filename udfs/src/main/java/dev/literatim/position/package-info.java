/**
 * Places in a source's log, as sets of completed transactions. Such sets are only partly ordered and have no upper
 * size, so the one question to ask of them is whether one contains another.
 */
package dev.literatim.position;
