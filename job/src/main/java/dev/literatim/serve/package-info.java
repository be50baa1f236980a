/**
 * Serves what a {@link dev.literatim.watch.Monitor} knows over HTTP: a page, a health check, metrics and JSON. It only
 * reads, has no login, and is loaded only by {@code --serve}.
 */
package dev.literatim.serve;
