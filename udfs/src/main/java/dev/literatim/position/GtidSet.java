package dev.literatim.position;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A growing set of transactions, in MySQL's form or MariaDB's. It changes in place, so it travels between threads as a
 * {@link Position}.
 *
 * <p>From a server without GTIDs it is all transactions before an offset. A pipeline only ever moves from offsets to
 * GTIDs, so a set of GTIDs holds every offset, and an offset holds no set of GTIDs, not even the empty one.
 */
public final class GtidSet {
    /** What Vitess puts before a shard's GTID set. */
    public static final String VITESS_FLAVOR = "MySQL56/";

    private static final Pattern IN_VGTID = Pattern.compile("(?:^|\"gtid\":\")" + VITESS_FLAVOR + "([^\"]*)");
    /** MySQL: for each origin, the first and last number of each run. */
    private final TreeMap<String, TreeMap<Long, Long>> runs = new TreeMap<>();

    /**
     * MariaDB: the last transaction of each domain stands for all before it. Numbers rise only among one server's
     * transactions, so the last of each server is kept too, in the order in which they were added.
     */
    private final TreeMap<Long, List<Gtid.MariaDb>> domains = new TreeMap<>();

    private @Nullable BinlogOffset end;

    private GtidSet() {}

    /** A VGTID gives the transactions of all its shards. */
    public static GtidSet parse(String text) {
        GtidSet set = new GtidSet();
        if (BinlogOffset.isOne(text)) {
            set.end = BinlogOffset.parse(text);
        } else if (!text.equals(Position.WITHOUT_LOG)) {
            set.addAll(text);
        }
        return set;
    }

    public GtidSet copy() {
        GtidSet copy = new GtidSet();
        runs.forEach((origin, own) -> copy.runs.put(origin, new TreeMap<>(own)));
        domains.forEach((domain, servers) -> copy.domains.put(domain, new ArrayList<>(servers)));
        copy.end = end;
        return copy;
    }

    /** Null for a set of GTIDs. */
    public @Nullable BinlogOffset end() {
        return end;
    }

    /** Takes in all before an offset, if this set is of that form. Returns whether it has grown. */
    public boolean reach(BinlogOffset offset) {
        boolean grows = end != null && end.isBefore(offset);
        if (grows) {
            end = offset;
        }
        return grows;
    }

    public Position toPosition() {
        return Position.of(toString());
    }

    public void addAll(String text) {
        if (text.contains(VITESS_FLAVOR) || text.startsWith("{")) {
            IN_VGTID.matcher(text).results().forEach(shard -> addAll(shard.group(1)));
            return;
        }
        for (String spaced : text.split(",", -1)) {
            String item = spaced.strip().toLowerCase(Locale.ROOT);
            if (item.contains(":")) {
                parseRuns(item.split(":", -1));
            } else if (!item.isEmpty()) {
                add(Gtid.parse(item));
            }
        }
    }

    private void parseRuns(String[] parts) {
        String origin = parts[0];
        for (int i = 1; i < parts.length; i++) {
            if (Character.isDigit(parts[i].charAt(0))) {
                String[] ends = parts[i].split("-", -1);
                addRun(origin, Long.parseLong(ends[0]), Long.parseLong(ends[ends.length - 1]));
            } else {
                origin = parts[0] + ":" + parts[i];
            }
        }
    }

    public void add(Gtid gtid) {
        if (gtid instanceof Gtid.MySql one) {
            addRun(one.origin(), one.number(), one.number());
        } else if (gtid instanceof Gtid.MariaDb one) {
            List<Gtid.MariaDb> servers = domains.computeIfAbsent(one.domain(), unused -> new ArrayList<>());
            servers.removeIf(earlier -> earlier.server() == one.server());
            servers.add(one);
        }
    }

    private void addRun(String origin, long first, long last) {
        TreeMap<Long, Long> own = runs.computeIfAbsent(origin, unused -> new TreeMap<>());
        Map.Entry<Long, Long> highest = own.lastEntry();
        if (highest != null && highest.getValue() == first - 1) {
            own.put(highest.getKey(), last);
            return;
        }
        Map.Entry<Long, Long> before = own.floorEntry(first);
        long start = before != null && before.getValue() >= first - 1 ? before.getKey() : first;
        long end = Math.max(last, own.getOrDefault(start, last));
        for (var next = own.higherEntry(start);
                next != null && next.getKey() - 1 <= end;
                next = own.higherEntry(start)) {
            end = Math.max(end, next.getValue());
            own.remove(next.getKey());
        }
        own.put(start, end);
    }

    public boolean contains(Gtid gtid) {
        if (gtid instanceof Gtid.Anonymous one) {
            return end == null || one.start().isBefore(end);
        }
        if (gtid instanceof Gtid.MySql one) {
            return missing(one.origin(), one.number(), one.number()) == 0;
        }
        return missing((Gtid.MariaDb) gtid) == 0;
    }

    public boolean contains(Position position) {
        return contains(position.parsed());
    }

    public boolean contains(GtidSet other) {
        return lacking(other) == 0;
    }

    /**
     * How many of the other's transactions are not in this set. An offset cannot count them: it gives the bytes that it
     * lacks of the other's file, and at least 1 unless it holds all.
     */
    public long lacking(GtidSet other) {
        if (end != null) {
            return other.end == null
                    ? 1
                    : !end.isBefore(other.end)
                            ? 0
                            : other.end.offset() - (end.file().equals(other.end.file()) ? end.offset() : 0);
        }
        long count = 0;
        for (var origin : other.runs.entrySet()) {
            for (var run : origin.getValue().entrySet()) {
                count += missing(origin.getKey(), run.getKey(), run.getValue());
            }
        }
        for (Gtid.MariaDb last : other.lastOfEachDomain()) {
            count += missing(last);
        }
        return count;
    }

    private long missing(String origin, long first, long last) {
        long count = last - first + 1;
        TreeMap<Long, Long> own = runs.get(origin);
        if (own != null) {
            for (var run = own.floorEntry(last);
                    run != null && run.getValue() >= first;
                    run = own.lowerEntry(run.getKey())) {
                count -= Math.min(last, run.getValue()) - Math.max(first, run.getKey()) + 1;
            }
        }
        return count;
    }

    private long missing(Gtid.MariaDb gtid) {
        for (Gtid.MariaDb last : domains.getOrDefault(gtid.domain(), List.of())) {
            if (last.server() == gtid.server() && Long.compareUnsigned(last.sequence(), gtid.sequence()) >= 0) {
                return 0;
            }
        }
        // Where numbers have fallen, they do not say how many lie between.
        return Math.max(1, gtid.sequence() - highest(gtid.domain()));
    }

    /** The highest number in one of MariaDB's domains; 0 if it is empty. */
    public long highest(long domain) {
        return domains.getOrDefault(domain, List.of()).stream()
                .map(Gtid.MariaDb::sequence)
                .max(Long::compareUnsigned)
                .orElse(0L);
    }

    public List<Gtid.MariaDb> lastOfEachDomain() {
        return domains.values().stream()
                .map(servers -> servers.get(servers.size() - 1))
                .toList();
    }

    public List<Gtid.MariaDb> lastOfEachServer() {
        return domains.values().stream().flatMap(List::stream).toList();
    }

    /**
     * Fills in the servers that a MariaDB position with one GTID for each domain leaves out, taking a lower number for
     * an earlier transaction. Returns whether there were any.
     */
    public boolean completeFrom(GtidSet source) {
        List<Gtid.MariaDb> earlier = source.lastOfEachServer().stream()
                .filter(one -> !contains(one) && Long.compareUnsigned(one.sequence(), highest(one.domain())) < 0)
                .toList();
        List<Gtid.MariaDb> lasts = lastOfEachDomain();
        earlier.forEach(this::add);
        lasts.forEach(this::add);
        return !earlier.isEmpty();
    }

    /** The position from which the log would bring one of its transactions again. */
    public GtidSet before(Gtid gtid) {
        GtidSet rest = copy();
        if (gtid instanceof Gtid.MariaDb one) {
            rest.add(new Gtid.MariaDb(one.domain(), one.server(), one.sequence() - 1));
        } else if (gtid instanceof Gtid.MySql one && contains(one)) {
            TreeMap<Long, Long> own = requireNonNull(rest.runs.remove(one.origin()));
            own.forEach((first, last) -> {
                if (first < one.number()) {
                    rest.addRun(one.origin(), first, Math.min(last, one.number() - 1));
                }
                if (last > one.number()) {
                    rest.addRun(one.origin(), Math.max(first, one.number() + 1), last);
                }
            });
        }
        return rest;
    }

    @Override
    public String toString() {
        if (end != null) {
            return end.toString();
        }
        StringJoiner text = new StringJoiner(",");
        runs.forEach((origin, own) -> {
            StringBuilder item = new StringBuilder(origin);
            own.forEach((first, last) -> item.append(':').append(first).append(first.equals(last) ? "" : "-" + last));
            text.add(item);
        });
        lastOfEachServer().forEach(last -> text.add(last.toString()));
        return text.toString();
    }
}
