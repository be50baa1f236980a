/** What every target that keeps a history shares: the clock, and when versions end and begin. */
package dev.literatim.history;
