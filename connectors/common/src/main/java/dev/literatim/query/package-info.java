/**
 * Asking a source in MySQL's SQL, whether a server or vtgate answers: quoting, cells, character sets and definitions.
 */
package dev.literatim.query;
