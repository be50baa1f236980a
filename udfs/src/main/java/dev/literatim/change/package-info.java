/**
 * The records that travel through the job: a small header, and many rows as bytes. They live for one attempt and are
 * never stored, so their form may change freely.
 */
package dev.literatim.change;
