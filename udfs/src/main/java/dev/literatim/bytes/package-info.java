/**
 * The buffer that the hot path writes to, the cursor that it reads with, and number formatting that makes no objects.
 * Nothing here is safe to share between threads.
 */
package dev.literatim.bytes;
