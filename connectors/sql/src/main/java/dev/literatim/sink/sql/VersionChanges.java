package dev.literatim.sink.sql;

import static java.util.Objects.requireNonNull;

import dev.literatim.apply.Slice;
import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import dev.literatim.encode.Amendment;
import dev.literatim.encode.CellEncoder;
import dev.literatim.encode.Fields;
import dev.literatim.encode.Operation;
import dev.literatim.history.NetVersions;
import dev.literatim.mapping.Shaping;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.ShapedColumns;
import dev.literatim.schema.Table;
import dev.literatim.union.Contribution;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** One table's unwritten changes, as versions of its rows that end and begin. */
final class VersionChanges {
    private static final int KEYS_AT_ONCE = 1000;

    private final Control control;
    private final TargetRows rows;
    private final PhysicalTable place;
    private final Table table;
    private final ShareSql sql;
    private final boolean exact;
    private final boolean soft;
    private final int[] key;
    private final CellEncoder times;

    private final NetVersions<Slice, Slice> versions = new NetVersions<>();

    private final Set<Long> mayLack = new HashSet<>();
    private final Bytes lines = new Bytes();
    private long spelled;
    private byte[] spelling = {};

    /** Takes a table that has been mapped. */
    VersionChanges(Control control, TargetRows rows, Table table, boolean exact) {
        this.control = control;
        this.rows = rows;
        this.table = table;
        this.exact = exact;
        place = new PhysicalTable(Shaping.historyOf(table.name()), Contribution.versionsOf(table));
        sql = new ShareSql(control.session(), table.name(), place.share().shard());
        soft = ShapedColumns.keepsDeleted(table);
        key = table.positionsOf(table.keyColumns());
        times = sql.encoder(ShapedColumns.VALID_FROM);
    }

    void add(Operation operation, Slice identity, Slice given, long time) {
        Slice line = operation == Operation.AMEND
                ? Slice.of(Amendment.read(new Cursor(given.array(), given.offset(), given.length()))
                        .line())
                : given;
        if (operation != Operation.INSERT || !exact) {
            versions.end(identity, time);
        }
        if (operation == Operation.DELETE_IF_PRESENT) {
            mayLack.add(time);
        }
        if (line.length() > 0 && (!soft || Fields.endsInNull(line.array(), line.offset(), line.length()))) {
            versions.begin(operation == Operation.PATCH ? keyOf(line) : identity, line, time);
        }
    }

    private Slice keyOf(Slice line) {
        List<Fields.Field> fields = line.fields();
        Bytes out = new Bytes();
        for (int i = 0; i < key.length; i++) {
            Fields.write(fields.get(key[i]), i == 0 ? out : out.put('\t'));
        }
        return new Slice(out.array(), 0, out.size());
    }

    /** Writes all of a version's line but its end. */
    private Bytes begin(NetVersions.Version<Slice, Slice> version) {
        Slice line = version.row();
        int length = line.length() - (soft ? "\t\\N\n" : "\n").length();
        return lines.put(line.array(), line.offset(), length)
                .put('\t')
                .put(spell(version.from()))
                .put('\t');
    }

    private byte[] spell(long time) {
        if (time != spelled) {
            spelled = time;
            spelling = times.encode(ShapedColumns.cell(time));
        }
        return spelling;
    }

    /** @param partlyWritten the time of the transaction that the last write ended in */
    void write(long partlyWritten) {
        control.guard().updating(place);
        Map<Long, List<Slice>> ending = new LinkedHashMap<>();
        versions.endings()
                .forEach((identity, time) -> ending.computeIfAbsent(time, unused -> new ArrayList<>())
                        .add(identity));
        ending.forEach((time, keys) -> end(keys, time, time == partlyWritten));
        versions.closed()
                .forEach(version ->
                        begin(version).put(spell(requireNonNull(version.to()))).put('\n'));
        versions.open()
                .forEach(version -> begin(version).put('\\').put(Fields.NULL).put('\n'));
        if (lines.size() > 0) {
            rows.makingRoom(place, () -> rows.load(place, lines.array(), lines.size()));
        }
    }

    private void end(List<Slice> keys, long time, boolean mayHaveBegun) {
        List<String> statements = new ArrayList<>();
        for (int i = 0; i < keys.size(); i += KEYS_AT_ONCE) {
            String among = " AND "
                    + rows.among(
                            place,
                            table.keyColumns(),
                            keys.subList(i, Math.min(keys.size(), i + KEYS_AT_ONCE)).stream()
                                    .map(Slice::fields)
                                    .toList());
            if (mayHaveBegun) {
                statements.add(
                        "DELETE FROM " + sql.quote(place.name()) + " WHERE " + sql.quote(ShapedColumns.VALID_FROM)
                                + " = " + sql.time(ShapedColumns.VALID_FROM, time) + among);
            }
            statements.add(sql.ending(place.name(), ShapedColumns.VALID_TO, time) + among);
        }
        boolean counts = exact && !mayLack.contains(time);
        control.session().later("end versions in " + place.name(), statements, found -> {
            if (counts && found != keys.size()) {
                throw new Refusal(
                        "The target's %s has open versions for %d of %d rows that the source has changed.%nSomething else has changed the history. Run: literatim verify --repair"
                                .formatted(place.name(), found, keys.size()));
            }
        });
    }
}
