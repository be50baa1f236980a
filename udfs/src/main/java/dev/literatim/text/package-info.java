/**
 * Turns text in the source's character sets into UTF-8, and escapes and edits JSON text. Java's character sets differ
 * from MySQL's in many code points, so every legacy set is read through a table that the source itself supplied.
 */
package dev.literatim.text;
