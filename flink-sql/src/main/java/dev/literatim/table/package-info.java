/**
 * The connector and catalog of Flink SQL. The tables that a job reads from one server are scans of one
 * {@code SharedSource}, which spells each change for each scan and sends it in packets to that scan's operator. That
 * makes Flink's rows, and keeps what it needs to retract them.
 */
package dev.literatim.table;
