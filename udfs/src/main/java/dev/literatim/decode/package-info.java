/**
 * Turns binlog row images and snapshot rows into cells, and hands them to a target's encoders. Both paths meet in one
 * <em>cell form</em>, the bytes that the server sends for a value in a text result set with the time zone
 * {@code +00:00} and no character set conversion, so an encoder cannot tell them apart.
 *
 * <p>Where that form is lossy or ambiguous, the cell form is that of an expression: ENUM is its ordinal and SET its
 * unsigned bit mask, in decimal; YEAR and ZEROFILL numbers have no leading zeros; FLOAT and DOUBLE are the shortest
 * text of the value as a double. BIT is big-endian bytes, BINARY is padded, CHAR is not, and DECIMAL and the temporal
 * types have exactly the column's number of digits after the point.
 *
 * <p>An encoder that wants a number takes a {@link dev.literatim.encode.Cell} instead. That is read straight from a row
 * image, and parsed only if the row arrived as text.
 */
package dev.literatim.decode;
