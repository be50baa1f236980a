/**
 * A Vitess keyspace as a source, through vtgate's gRPC service. docs/vitess.md lists what it assumes of the protocol.
 */
package dev.literatim.source.vitess;
