package dev.literatim.source.mysql.binlog;

import dev.literatim.catalog.Progress;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** XA transactions, from the PREPARE that logs their rows to the statement that decides them. */
final class PreparedTransactions implements AutoCloseable {
    private final Map<String, String> positions;
    private final Map<String, TransactionBuffer> rows = new HashMap<>();

    PreparedTransactions(Map<String, String> stored) {
        positions = new LinkedHashMap<>(stored);
    }

    Map<String, String> positions() {
        return positions;
    }

    /** Where the log must be read from, to get the rows of every undecided transaction again. */
    Optional<String> earliest() {
        return positions.values().stream()
                .filter(position -> !position.equals(Progress.NO_ROWS))
                .findFirst();
    }

    void add(String xid, TransactionBuffer transaction, String positionBefore) {
        positions.put(xid, transaction.isEmpty() ? Progress.NO_ROWS : positionBefore);
        recall(xid, transaction);
    }

    /** For when their positions can no longer be read from. The commit of one then calls for a new copy. */
    void forgetRows() {
        positions.values().removeIf(position -> !position.equals(Progress.NO_ROWS));
        rows.values().forEach(TransactionBuffer::close);
        rows.clear();
    }

    /** Takes rows that are being read a second time, if they are still undecided. */
    void recall(String xid, TransactionBuffer transaction) {
        TransactionBuffer unwanted = positions.containsKey(xid) ? rows.put(xid, transaction) : transaction;
        if (unwanted != null) {
            unwanted.close();
        }
    }

    /** Forgets a transaction, and returns its rows; null if they were never seen. */
    @Nullable
    TransactionBuffer decide(String xid) {
        boolean withoutRows = Progress.NO_ROWS.equals(positions.remove(xid));
        TransactionBuffer held = rows.remove(xid);
        return held == null && withoutRows ? new TransactionBuffer() : held;
    }

    @Override
    public void close() {
        positions.clear();
        rows.values().forEach(TransactionBuffer::close);
        rows.clear();
    }
}
