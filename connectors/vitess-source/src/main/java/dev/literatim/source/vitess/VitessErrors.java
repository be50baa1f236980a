package dev.literatim.source.vitess;

import dev.literatim.capture.log.Gap;
import dev.literatim.config.Endpoint;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.RetriableException;
import io.grpc.Status;
import io.vitess.proto.Vtrpc;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Tells what an error from vtgate means. Its code says little, since a tablet's error is passed on as text. */
final class VitessErrors {
    private static final Set<io.grpc.Status.Code> PASSING = Set.of(
            io.grpc.Status.Code.UNAVAILABLE,
            io.grpc.Status.Code.DEADLINE_EXCEEDED,
            io.grpc.Status.Code.ABORTED,
            io.grpc.Status.Code.CANCELLED,
            io.grpc.Status.Code.INTERNAL,
            io.grpc.Status.Code.RESOURCE_EXHAUSTED);

    /** A drain, a failover, a restart and a busy tablet arrive under codes that otherwise mean a wrong request. */
    private static final Pattern PASSING_WORDS = Pattern.compile(
            "(?i)goaway|NOT_SERVING|SHUTTING_DOWN|wrong tablet type|no healthy|unexpected server EOF|ended unexpectedly|stream timeout"
                    + "|down or nonexistent|context (canceled|deadline exceeded|has expired)|errno (1040|1053|1203|1205|1317|2002|2003|2006|2013|3024)");

    private static final Pattern SHARD_REMOVED = Pattern.compile("shard provided in VGTID, (\\S+), not found");

    private static final Pattern NO_TABLET = Pattern.compile("failed to find a \\w+ tablet|GTIDSet Mismatch");
    private static final Pattern TOO_LARGE =
            Pattern.compile("(?i)row count exceeded|larger than max|exceeds maximum size");
    private static final Pattern LABELS_UNKNOWN = Pattern.compile("(ENUM|SET) column integer to string");

    /** Vitess quotes last keys and queries, which may hold hidden values. */
    private static final Pattern VALUES =
            Pattern.compile("(?s)values: ?\"(?:[^\"\\\\]++|\\\\.)*+\"|(during query:|Sql: \").*");

    private VitessErrors() {}

    /** A query's error comes inside the answer. */
    static RuntimeException of(Endpoint server, Vtrpc.RPCError error) {
        io.grpc.Status status = error.getCode() == Vtrpc.Code.CLUSTER_EVENT
                ? io.grpc.Status.UNAVAILABLE
                : io.grpc.Status.fromCodeValue(error.getCodeValue());
        return of(server, status.withDescription(error.getMessage()));
    }

    static RuntimeException of(Endpoint server, io.grpc.Status status) {
        String said = VALUES.matcher(String.valueOf(status.getDescription())).replaceAll("…")
                + (status.getCause() == null ? "" : " (" + status.getCause().getMessage() + ")");
        String message = "Vitess at " + server + " gave " + status.getCode() + ": " + said + "\n";
        if (said.contains("errno 1236")) {
            return new Gap(message + "A shard has probably purged binlog that is still needed.");
        }
        Matcher removed = SHARD_REMOVED.matcher(said);
        if (removed.find()) {
            return formerShardGone(removed.group(1));
        }
        if (said.contains("VT05005")) {
            return new Unrouted(message + "Add the table to the VSchema, or leave it out with --exclude.");
        }
        if (TOO_LARGE.matcher(said).find()) {
            return new TooLarge(
                    message
                            + "Raise Vitess's limit on the size of a gRPC message, or leave the table with such rows out with --exclude.");
        }
        if (LABELS_UNKNOWN.matcher(said).find()) {
            return new LabelsUnknown(
                    message
                            + "Start again under another --name with --overwrite, and run the tablets with --track-schema-versions.");
        }
        if (said.contains("invalid lastpk")) {
            return new KeyRejected(message + "Have the table copied again with `literatim recopy`.");
        }
        if (said.contains("is not present in the database")) {
            return new RetriableException(message + "Have the tablets reload their schema.", null);
        }
        if (NO_TABLET.matcher(said).find()) {
            return new RetriableException(
                    message + "Check that tablets of the --tablet-type are serving, and name their cells with --cells.",
                    null);
        }
        if (PASSING.contains(status.getCode()) || PASSING_WORDS.matcher(said).find()) {
            return new RetriableException(
                    message
                            + "Check that --source names vtgate's gRPC port, that ssl-mode there fits, and that tablets of the --tablet-type are serving.",
                    null);
        }
        if (status.getCode() == Status.Code.UNAUTHENTICATED || status.getCode() == Status.Code.PERMISSION_DENIED) {
            return server.password()
                    .refused(
                            message
                                    + "Check the user and password in --source, and that the user may read the keyspace.",
                            null);
        }
        return new Refusal(message
                + switch (status.getCode()) {
                    case UNIMPLEMENTED ->
                        "Start vtgate with grpc-vtgateservice in its service map, and name its gRPC port in --source.";
                    default ->
                        "Check the keyspace in --source. If one table is the cause, have it copied again with `literatim recopy`, or leave it out.";
                });
    }

    /** vtgate passes over each tablet that cannot serve a position, and then says only that it has found none. */
    static boolean foundNoTablet(RetriableException outage) {
        return NO_TABLET.matcher(String.valueOf(outage.getMessage())).find();
    }

    static Gap formerShardGone(String shard) {
        return new Gap("The keyspace was resharded, and the tablets of its former shard " + shard
                + " are gone with binlog that this pipeline has not applied.");
    }

    /** A sharded keyspace's VSchema lacks a table, as it does at first of every new one. */
    static final class Unrouted extends Refusal {
        private static final long serialVersionUID = 1;

        Unrouted(String message) {
            super(message);
        }
    }

    /** An answer has more rows or bytes than Vitess sends at once. */
    static final class TooLarge extends Refusal {
        private static final long serialVersionUID = 1;

        TooLarge(String message) {
            super(message);
        }
    }

    /** A tablet cannot put labels on a logged row, since its table has changed or gone. It does not say which table. */
    static final class LabelsUnknown extends Refusal {
        private static final long serialVersionUID = 1;

        LabelsUnknown(String message) {
            super(message);
        }
    }

    /** A tablet takes a last key only in the types of the key's own columns. */
    static final class KeyRejected extends Refusal {
        private static final long serialVersionUID = 1;

        KeyRejected(String message) {
            super(message);
        }
    }
}
