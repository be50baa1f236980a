/**
 * Reads the binlog and turns it into log batches of whole, committed transactions. Every event is either understood or
 * refused, and rows are never decoded here.
 */
package dev.literatim.source.mysql.binlog;
