package dev.literatim.ddl;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HexFormat;
import java.util.Locale;

/** Reads the statements that begin, mark and end transactions. */
final class TransactionParser {
    private TransactionParser() {}

    static Statement statement(Tokens in) {
        if (in.accept("COMMIT")) {
            return new Statement.Commit();
        }
        if (in.accept("SAVEPOINT")) {
            return new Statement.Savepoint(savepoint(in));
        }
        if (in.accept("ROLLBACK WORK TO", "ROLLBACK TO")) {
            in.accept("SAVEPOINT");
            return new Statement.RollbackTo(savepoint(in));
        }
        if (in.accept("ROLLBACK")) {
            return new Statement.Rollback();
        }
        if (in.accept("XA COMMIT")) {
            String xid = xid(in);
            return in.at("ONE PHASE") ? new Statement.Commit() : new Statement.XaCommit(xid);
        }
        if (in.accept("XA ROLLBACK")) {
            return new Statement.XaRollback(xid(in));
        }
        in.expect("BEGIN", "START TRANSACTION", "RELEASE", "XA START", "XA BEGIN", "XA END");
        return new Statement.WithinTransaction();
    }

    // The server writes this name itself, in UTF-8, whatever the client's character set.
    private static String savepoint(Tokens in) {
        return new String(in.next().bytes(), UTF_8).toLowerCase(Locale.ROOT);
    }

    private static String xid(Tokens in) {
        String global = HexFormat.of().formatHex(in.next().bytes());
        String branch = in.accept(",") ? HexFormat.of().formatHex(in.next().bytes()) : "";
        return global + "," + branch + "," + (in.accept(",") ? in.number() : 1);
    }
}
