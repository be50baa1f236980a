/**
 * MySQL and MariaDB as targets. Rows go in by LOAD DATA. DDL commits by itself there, so it is recorded first and run
 * afterwards, in a form that can be run again.
 */
package dev.literatim.sink.mysql;
