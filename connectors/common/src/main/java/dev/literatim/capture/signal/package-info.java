/**
 * What the parts of the source say to each other: the log's follower, the readers of chunks, and the coordinator of
 * copies, which runs on the JobManager. None of it is stored.
 */
package dev.literatim.capture.signal;
