/** The job's operators and the edges between them, on one screen. */
package dev.literatim.topology;
