/**
 * JSON lines, to a folder or to standard output. The pipeline's record is kept in files, and output becomes visible
 * only through a commit of that record, which is what makes a folder hold each event exactly once.
 */
package dev.literatim.sink.json;
