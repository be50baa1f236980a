/**
 * The connection to a MySQL or MariaDB source, and the questions that are asked of it: settings, positions, character
 * sets and definitions. Nothing here writes to the source's tables or its log.
 */
package dev.literatim.source.mysql.server;
