/**
 * Immutable descriptions of source tables, and the refusal that every other package throws. Nothing here knows where a
 * definition came from or which target it goes to.
 */
package dev.literatim.schema;
