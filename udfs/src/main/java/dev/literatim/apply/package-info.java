/**
 * Gathers encoded changes into the least work that gives a SQL target the same rows. It only points into the batches
 * that it is given, so they must stay unchanged until it is cleared.
 */
package dev.literatim.apply;
