package dev.literatim.sink.sql;

import dev.literatim.apply.NetChanges;
import dev.literatim.apply.Slice;
import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import dev.literatim.bytes.Damaged;
import dev.literatim.catalog.TableState;
import dev.literatim.encode.Amendment;
import dev.literatim.encode.CellEncoder;
import dev.literatim.encode.Fields;
import dev.literatim.encode.Operation;
import dev.literatim.encode.Unfit;
import dev.literatim.schema.Column;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.ShapedColumns;
import dev.literatim.schema.TableName;
import dev.literatim.text.JsonEdit;
import dev.literatim.text.Transcoder;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** One table's unwritten changes: a run of updates that name only some columns, and then a net effect. */
final class TableChanges {
    private final SqlSession session;
    private final TableGuard guard;
    private final TargetRows rows;
    private final TableState state;
    private final PhysicalTable place;
    private final NetChanges.Baseline baseline;
    private final Bytes lines;
    private final List<String> patches = new ArrayList<>();

    /** By key, for the rows that have had no other change since the last flush. */
    private final Map<Slice, Amendment> amendments = new LinkedHashMap<>();

    private final boolean keyless;
    private final ExtraValues extra;
    private @Nullable NetChanges net;
    /** Stands before the net effect if the table has extra columns. */
    private @Nullable UpdatedRows heirs;

    private boolean updated;

    /** A deleted row's key may come back in a spelling that only the target takes for the same. */
    private final boolean revivesOtherSpellings;

    private boolean markedDeleted;

    /** The net effect is only of deletes whose rows may be gone. */
    private boolean mayBeGone;

    TableChanges(Control control, TargetRows rows, TableState state, NetChanges.Baseline baseline, Bytes scratch) {
        this.session = control.session();
        this.guard = control.guard();
        this.rows = rows;
        this.state = state;
        this.place = control.place(state);
        boolean soft = ShapedColumns.keepsDeleted(place.table());
        // An insert may find its key among the deleted rows.
        this.baseline = soft ? NetChanges.Baseline.UNCERTAIN : baseline;
        revivesOtherSpellings = soft
                && !place.table().keyColumns().stream()
                        .allMatch(column -> session.dialect().comparesAsSpelled(column.type()));
        this.lines = scratch;
        keyless = place.table().keyColumns().isEmpty();
        extra = new ExtraValues(
                session, rows, place, live() ? guard.extraColumns().of(place) : List.of());
    }

    private boolean live() {
        return state.phase() == TableState.Phase.LIVE;
    }

    void add(Operation operation, Slice key, Slice line) {
        if (revivesOtherSpellings) {
            if (markedDeleted && operation == Operation.INSERT) {
                flush();
                markedDeleted = false;
            }
            markedDeleted |=
                    operation == Operation.AMEND || !Fields.endsInNull(line.array(), line.offset(), line.length());
        }

        if (operation == Operation.PATCH) {
            List<Fields.Field> fields = line.fields();
            if (net != null
                    || !amendments.isEmpty()
                    || fields.stream().anyMatch(field -> field.mark() == Fields.EDITS)) {
                flush();
            }
            patch(key.fields(), fields);
        } else if (operation == Operation.AMEND) {
            amend(key, Amendment.read(new Cursor(line.array(), line.offset(), line.length())));
        } else {
            replace(operation, key, line);
        }
    }

    private void amend(Slice key, Amendment amendment) {
        if (live()
                && baseline == NetChanges.Baseline.EXACT
                && extra.none()
                && (net == null || !net.touches(key))
                && guard.amendable().takes(place, amendment)
                && rows.assignsEveryValue(place, amendment.changed())) {
            amendments.merge(key, amendment, (earlier, later) -> later.after(earlier));
        } else {
            replace(Operation.UPDATE, key, Slice.of(amendment.line()));
        }
    }

    private void replace(Operation operation, Slice key, Slice line) {
        if (net == null
                || mayBeGone != (operation == Operation.DELETE_IF_PRESENT)
                || (heirs != null && keyless && operation == Operation.SUPERSEDE)) {
            flush();
            mayBeGone = operation == Operation.DELETE_IF_PRESENT;
            net = NetChanges.forTable(place.table(), baseline);
            heirs = extra.none() ? null : new UpdatedRows(net, keyless);
        }
        if (!amendments.isEmpty()) {
            // The row is removed whatever it holds.
            amendments.remove(key);
        }
        updated |= operation == Operation.UPDATE || operation == Operation.SUPERSEDE;
        if (heirs == null) {
            net.add(operation, key, line);
            return;
        }
        heirs.add(operation, key, line);
        if (keyless && updated && operation == Operation.INSERT) {
            flush();
        }
    }

    private void patch(List<Fields.Field> identity, List<Fields.Field> fields) {
        Dialect dialect = session.dialect();
        String row = rows.oneRow(place, identity);
        StringJoiner assignments = new StringJoiner(", ");
        List<Column> assigned = new ArrayList<>();
        for (int i = 0; i < fields.size(); i++) {
            Column column = place.table().columns().get(i);
            Fields.Field field =
                    fields.get(i).mark() == Fields.EDITS ? edited(column, row, fields.get(i)) : fields.get(i);
            if (field.mark() != Fields.ABSENT) {
                assigned.add(column);
                assignments.add(dialect.quote(column) + " = " + rows.literal(place, column, field));
            }
        }
        if (assignments.length() > 0) {
            dialect.keepingOthers(place.table(), assigned).forEach(assignments::add);
            patches.add("UPDATE " + dialect.quote(place.name()) + " SET " + assignments + " WHERE " + row);
        }
    }

    private Fields.Field edited(Column column, String row, Fields.Field edits) {
        List<Optional<byte[]>> found = session.query(
                "SELECT " + rows.field(column) + " FROM " + session.dialect().quote(place.name()) + " WHERE " + row,
                result -> Optional.ofNullable(result.getBytes(1)));
        try {
            byte[] document = JsonEdit.applyAll(
                    Fields.readEdits(edits),
                    found.stream()
                            .flatMap(Optional::stream)
                            .findFirst()
                            .orElseThrow(() -> drifted("lacks a row that the source has updated")));
            CellEncoder encoder = session.dialect()
                    .format()
                    .cellEncoder(
                            place.table().name(),
                            column,
                            charset -> Transcoder.forUnicode(charset).orElseThrow());
            return Fields.readLine(new Cursor(encoder.encode(document))).get(0);
        } catch (Damaged mismatch) {
            throw drifted("cannot take " + mismatch.getMessage());
        } catch (Unfit unfit) {
            throw new Refusal(
                            place.table().name() + "." + column.name() + " holds " + unfit.getMessage() + " (where "
                                    + row + ").\n" + unfit.remedy(),
                            unfit)
                    .aboutTarget(place.table().name());
        }
    }

    void flush() {
        amendments.forEach((key, amendment) -> patch(key.fields(), amendment.fields()));
        amendments.clear();
        if (!patches.isEmpty()) {
            guard.updating(place);
            rows.makingRoom(place, () -> expect(patches.size(), true, "update", patches));
            patches.clear();
        }
        if (net != null) {
            if (updated && live()) {
                guard.extraColumns().relyOn(place);
            }
            updated = false;
            List<UpdatedRows.Heir> held = heirs == null ? List.of() : heirs.all();
            Map<Slice, byte[]> ends =
                    extra.read(held.stream().map(UpdatedRows.Heir::origin).toList());
            List<NetChanges.Removal> removals = net.removals();
            if (!removals.isEmpty()) {
                guard.deleting(place);
                expect(
                        removals.stream().mapToLong(NetChanges.Removal::count).sum(),
                        !mayBeGone,
                        "delete from",
                        rows.removing(place, removals));
            }
            net.additions(lines.clear());
            held.stream()
                    .filter(heir -> !ends.containsKey(heir.origin()))
                    .forEach(heir -> put(heir.fields()).put('\n'));
            load(place);
            held.forEach(heir -> Optional.ofNullable(ends.get(heir.origin()))
                    .ifPresent(end -> put(heir.fields()).put(end)));
            if (lines.size() > 0) {
                load(extra.widened());
            }
            net = null;
            heirs = null;
            mayBeGone = false;
        }
    }

    private Bytes put(Slice fields) {
        return lines.put(fields.array(), fields.offset(), fields.length());
    }

    private void load(PhysicalTable into) {
        if (lines.size() > 0) {
            guard.writing(place);
            rows.makingRoom(place, () -> rows.load(into, lines.array(), lines.size()));
        }
        lines.clear();
    }

    private void expect(long expected, boolean exactly, String doing, List<String> statements) {
        boolean counts = baseline == NetChanges.Baseline.EXACT && exactly;
        session.later(doing, place, statements, found -> {
            if (counts && found != expected) {
                throw drifted("has " + found + " of " + expected + " rows that the source has updated or deleted");
            }
        });
    }

    private Refusal drifted(String how) {
        TableName name = place.table().name();
        return new Refusal(
                        "The target's %s %s.%nSomething else has changed the target, or the source was changed with sql_log_bin off. Run: literatim verify --repair, or literatim recopy %s"
                                .formatted(name, how, name))
                .aboutTarget(name);
    }
}
