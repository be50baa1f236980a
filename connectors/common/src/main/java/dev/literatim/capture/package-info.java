/** What a source implements, and the loop that follows its log. */
package dev.literatim.capture;
