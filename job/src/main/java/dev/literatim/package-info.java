/** The entry point, and the job's topology on one screen. */
package dev.literatim;
