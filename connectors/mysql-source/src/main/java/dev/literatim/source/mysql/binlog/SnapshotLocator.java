package dev.literatim.source.mysql.binlog;

import static java.util.Objects.requireNonNull;

import dev.literatim.bytes.Bytes;
import dev.literatim.capture.SourceSettings;
import dev.literatim.catalog.TableFilter;
import dev.literatim.change.Layout;
import dev.literatim.change.LoggedRows;
import dev.literatim.ddl.Statement;
import dev.literatim.decode.Presence;
import dev.literatim.decode.RowReader;
import dev.literatim.encode.CellEncoder;
import dev.literatim.encode.Row;
import dev.literatim.follow.Cascading;
import dev.literatim.follow.SchemaLookup;
import dev.literatim.position.BinlogOffset;
import dev.literatim.position.Gtid;
import dev.literatim.position.GtidSet;
import dev.literatim.position.Position;
import dev.literatim.query.Selects;
import dev.literatim.query.SourceCharacterSets;
import dev.literatim.schema.Column;
import dev.literatim.schema.DataType;
import dev.literatim.schema.ForeignKey;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import dev.literatim.source.mysql.server.BinlogFiles;
import dev.literatim.source.mysql.server.Definitions;
import dev.literatim.source.mysql.server.SourceChecks;
import dev.literatim.source.mysql.server.SourceConnection;
import dev.literatim.source.mysql.server.SourceError;
import dev.literatim.source.mysql.server.SourcePositions;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the position of a snapshot on a MySQL server that is never without a commit under way. The snapshot lies
 * between two readings of the source's position, and transactions become visible in the log's order. So the few between
 * the two are read from the binlog, and the rows that they changed show how many of them the snapshot has.
 */
final class SnapshotLocator {
    private static final int MOST_ROWS = 1000;

    /** A row's comparable cells by their positions, as far as they were logged. Null for no row. */
    private record Touch(
            int transaction,
            @Nullable Map<Integer, String> before,
            @Nullable Map<Integer, String> after) {}

    private final SourceSettings settings;
    private final SourceConnection source;
    private final SourceCharacterSets charsets;
    private final boolean foldsNames;
    private final Set<TableName> wanted;

    /** The wanted tables, and those from which a cascade can reach one. */
    private final Map<TableName, Table> tables = new HashMap<>();

    private final List<Gtid> window = new ArrayList<>();
    private final Map<TableName, Map<List<String>, List<Touch>>> touches = new HashMap<>();

    /** The transactions, counted from 1, that may have changed a wanted table. */
    private final BitSet relevant = new BitSet();

    /** The tables from which something may have cascaded in the window. */
    private final Set<TableName> cascading = new HashSet<>();

    private boolean unreadable;

    private SnapshotLocator(SourceSettings settings, SourceConnection source, List<Table> wanted) {
        this.settings = settings;
        this.source = source;
        this.wanted = wanted.stream().map(Table::name).collect(Collectors.toSet());
        charsets = SourceConnection.characterSets(settings.server());
        foldsNames = SourceChecks.foldsNames(source);
        wanted.forEach(table -> tables.put(table.name(), table));
    }

    /**
     * Opens a snapshot, and returns a position at which the tables are as it shows them. Empty, with none open, if
     * unsure.
     */
    static Optional<Position> tryOpen(SourceSettings settings, SourceConnection source, List<Table> wanted) {
        try {
            Optional<Position> position =
                    source.value("SELECT @@global.binlog_order_commits").equals("1")
                            ? new SnapshotLocator(settings, source, wanted).open()
                            : Optional.empty();
            if (position.isPresent()) {
                return position;
            }
        } catch (SourceError e) {
            if (!e.meansAltered() && !e.denied()) {
                throw e;
            }
        }
        source.execute("COMMIT");
        return Optional.empty();
    }

    private Optional<Position> open() {
        List.copyOf(tables.values()).forEach(this::addParents);
        // A dump by GTID would read its file from the start. All that is logged before this place is in the lower
        // reading.
        Optional<BinlogOffset> logEnd =
                SourcePositions.hasGtids(source) ? Optional.of(BinlogFiles.end(source)) : Optional.empty();
        Position low =
                logEnd.isPresent() ? SourcePositions.atLeastVisible(source) : SourcePositions.atMostVisible(source);
        SourcePositions.openSnapshot(source);
        Position high = SourcePositions.atLeastVisible(source);
        if (low.kind() != high.kind()) {
            return Optional.empty();
        }
        if (!low.contains(high)) {
            read(logEnd.map(BinlogOffset::toPosition).orElse(low), low, high);
        }
        if (unreadable) {
            return Optional.empty();
        }
        BitSet possible = new BitSet();
        possible.set(0, window.size() + 1);
        source.execute("SAVEPOINT locating");
        touches.forEach((name, rows) -> {
            if (!mayHaveCascadedInto(name, new HashSet<>())) {
                compare(requireNonNull(tables.get(name)), rows, possible);
            }
        });
        source.execute("ROLLBACK TO SAVEPOINT locating");
        int most = possible.length() - 1;
        if (most < 0 || !relevant.get(possible.nextSetBit(0) + 1, most + 1).isEmpty()) {
            return Optional.empty();
        }
        if (low.kind() == Position.Kind.OFFSET) {
            return Optional.of(
                    most < window.size() && window.get(most) instanceof Gtid.Anonymous next
                            ? next.start().toPosition()
                            : high);
        }
        GtidSet position = low.toGtidSet();
        window.subList(0, most).forEach(position::add);
        return Optional.of(position.toPosition());
    }

    private void addParents(Table child) {
        for (ForeignKey key : child.foreignKeys()) {
            if (key.cascades()
                    && !tables.containsKey(key.parent())
                    && new Definitions(settings, charsets, foldsNames).read(source, key.parent())
                            instanceof SchemaLookup.Found found) {
                tables.put(key.parent(), found.table());
                addParents(found.table());
            }
        }
    }

    private boolean mayHaveCascadedInto(TableName name, Set<TableName> seen) {
        Table table = tables.get(name);
        return table != null
                && seen.add(name)
                && table.foreignKeys().stream()
                        .anyMatch(key -> key.cascades()
                                && (cascading.contains(key.parent()) || mayHaveCascadedInto(key.parent(), seen)));
    }

    private void read(Position from, Position low, Position high) {
        GtidSet position = low.toGtidSet();
        TableFilter filter = new TableFilter(
                tables.keySet().stream()
                        .map(name -> TableFilter.inDatabase(name.database(), "*"))
                        .distinct()
                        .toList(),
                List.of());
        TransactionAssembler.Listener listener = (gtid, epochMillis, held) -> {
            if (!low.contains(gtid)) {
                window.add(gtid);
                unreadable |= held == null || !held.statements().isEmpty();
                if (!unreadable) {
                    requireNonNull(held).replay(gtid.toString(), new WindowRows());
                }
            }
        };
        try (PreparedTransactions prepared = new PreparedTransactions(Map.of());
                TransactionAssembler transactions = new TransactionAssembler(
                        new Interest(filter),
                        source.version(),
                        charsets,
                        foldsNames,
                        position,
                        prepared,
                        listener,
                        TransactionAssembler.OffsetListener.IGNORED);
                BinlogDump dump = new BinlogDump(settings.server())) {
            // An offset counts what is being synced, which a dump is sent only afterwards.
            if (high.kind() == Position.Kind.OFFSET) {
                dump.start(low);
            } else {
                dump.startToEnd(from);
            }
            while (!unreadable && !position.contains(high)) {
                unreadable |= !dump.nextUnlessEnded(event -> {
                    dump.releasePermit();
                    transactions.accept(event);
                });
            }
        }
    }

    private final class WindowRows implements TransactionBuffer.Visitor {
        @Override
        public void rows(TableMap map, Cascading unused, PartialReplaces.Doubt doubt, LoggedRows rows) {
            Table table = tables.get(map.name());
            if (table == null || unreadable) {
                return;
            }
            if (new TableMapCheck(table, map.columns(), charsets).difference().isPresent()) {
                unreadable = true;
                return;
            }
            int[] referred = table.positionsOf(tables.values().stream()
                    .flatMap(child -> child.foreignKeys().stream())
                    .filter(key -> key.cascades() && key.parent().equals(table.name()))
                    .flatMap(key -> key.parentColumns().stream())
                    .flatMap(name -> table.findColumn(name).stream())
                    .toList());
            Presence presence = Presence.read(rows.kind(), rows.body().copy());
            BitSet eitherImage = new BitSet();
            eitherImage.or(presence.first());
            eitherImage.or(presence.second());
            new RowReader(new Layout(0, table, map.columns().list(), false, source.version()))
                    .readLogged(rows, (before, after) -> {
                        boolean cascades =
                                before != null && referred.length > 0 && (after == null || after.changed(referred));
                        if (cascades) {
                            cascading.add(table.name());
                        }
                        if (cascades || wanted.contains(table.name())) {
                            relevant.set(window.size());
                        }
                        note(table, cells(table, before, presence.first()), cells(table, after, eitherImage));
                    });
        }

        @Override
        public void statement(Statement statement) {
            unreadable = true;
        }
    }

    /** The log and a query may give two spellings of a floating-point number, and two values of a generated column. */
    private static boolean comparable(Column column) {
        return !column.type().base().largeObject()
                && column.generatedFrom() == null
                && column.type().family() != DataType.Family.FLOAT
                && column.type().family() != DataType.Family.DOUBLE;
    }

    private static @Nullable Map<Integer, String> cells(Table table, @Nullable Row row, BitSet logged) {
        if (row == null) {
            return null;
        }
        Map<Integer, String> cells = new HashMap<>();
        for (int i = 0; i < table.columns().size(); i++) {
            if (!comparable(table.columns().get(i)) || !logged.get(i)) {
                continue;
            }
            if (row.content(i) == Row.Content.VALUE) {
                Bytes cell = new Bytes();
                row.write(i, CellEncoder.VERBATIM, cell);
                cells.put(i, spelled(cell.toArray()));
            } else {
                cells.put(i, spelled(null));
            }
        }
        return cells;
    }

    private static String spelled(byte @Nullable [] cell) {
        return cell == null ? "NULL" : HexFormat.of().formatHex(cell);
    }

    private void note(Table table, @Nullable Map<Integer, String> before, @Nullable Map<Integer, String> after) {
        if (table.keyColumns().isEmpty() || !table.keyColumns().stream().allMatch(SnapshotLocator::comparable)) {
            return;
        }
        List<String> left = keyOf(table, before);
        List<String> reached = keyOf(table, after);
        if (Objects.equals(left, reached)) {
            note(table, left, new Touch(window.size(), before, after));
        } else {
            note(table, left, new Touch(window.size(), before, null));
            note(table, reached, new Touch(window.size(), null, after));
        }
    }

    /** Any of the rows will do, as long as no change to one that is noted is missed. */
    private void note(Table table, @Nullable List<String> key, Touch touch) {
        Map<List<String>, List<Touch>> rows = touches.computeIfAbsent(table.name(), unused -> new HashMap<>());
        if (key != null && (rows.size() < MOST_ROWS || rows.containsKey(key))) {
            rows.computeIfAbsent(key, unused -> new ArrayList<>()).add(touch);
        }
    }

    private @Nullable List<String> keyOf(Table table, @Nullable Map<Integer, String> row) {
        if (row == null) {
            return null;
        }
        List<String> key = IntStream.of(table.positionsOf(table.keyColumns()))
                .mapToObj(row::get)
                .filter(Objects::nonNull)
                .toList();
        unreadable |= key.size() < table.keyColumns().size();
        return key;
    }

    /** Rules out each count of transactions after which one of these rows would be other than the snapshot has it. */
    private void compare(Table table, Map<List<String>, List<Touch>> rows, BitSet possible) {
        Map<List<String>, Map<Integer, String>> seen = new HashMap<>();
        source.scan(
                Selects.withKeys(
                        table,
                        column -> comparable(column) ? Selects.cell(column) : "NULL",
                        List.copyOf(rows.keySet())),
                cells -> {
                    Map<Integer, String> row = new HashMap<>();
                    IntStream.range(0, cells.size()).forEach(i -> row.put(i, spelled(cells.get(i))));
                    seen.put(requireNonNull(keyOf(table, row)), row);
                });
        rows.forEach((key, history) -> {
            Map<Integer, String> row = seen.get(key);
            for (int i = 0; i < history.size(); i++) {
                Touch touch = history.get(i);
                if (i == 0 && !shows(row, touch.before())) {
                    possible.clear(0, touch.transaction());
                }
                if (!shows(row, touch.after())) {
                    possible.clear(
                            touch.transaction(),
                            i + 1 < history.size() ? history.get(i + 1).transaction() : window.size() + 1);
                }
            }
        });
    }

    private static boolean shows(@Nullable Map<Integer, String> row, @Nullable Map<Integer, String> logged) {
        return (row == null || logged == null)
                ? (row == null && logged == null)
                : row.entrySet().containsAll(logged.entrySet());
    }
}
