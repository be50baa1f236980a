/** Finds out, without changing either server, what would stop a pipeline and what it will not carry over. */
package dev.literatim.check;
