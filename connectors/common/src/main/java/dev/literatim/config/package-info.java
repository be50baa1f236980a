/**
 * What the user asked for, as values that can travel with the job. Nothing here opens a connection, and nothing here
 * prints a password.
 */
package dev.literatim.config;
