/** PostgreSQL as a target. Rows go in by COPY, and DDL commits together with the rows and the position. */
package dev.literatim.sink.postgres;
