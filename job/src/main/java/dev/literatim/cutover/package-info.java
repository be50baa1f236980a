/** Hands a SQL target over to the application: only once the source is still and the copy is proved, and for good. */
package dev.literatim.cutover;
