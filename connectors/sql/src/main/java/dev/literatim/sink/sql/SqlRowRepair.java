package dev.literatim.sink.sql;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import dev.literatim.compare.TargetReader;
import dev.literatim.encode.Fields;
import dev.literatim.position.Position;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Replaces single rows of a SQL target, in a transaction during which no job can commit. */
record SqlRowRepair(SqlCopy copy, TableGuard guard, PhysicalTable place) implements TargetReader.RowRepair {
    private static final int KEYS_AT_ONCE = 200;

    @Override
    public boolean replace(Position at, List<List<byte @Nullable []>> wrong, Consumer<Consumer<Bytes>> right) {
        if (copy.lock().filter(at::contains).isEmpty()) {
            return false;
        }
        guard.deleting(place);
        delete(wrong.stream()
                .map(locator -> locator.stream().map(Fields.Field::of).toList())
                .toList());
        right.accept(this::write);
        guard.approve();
        copy.session().commit();
        return true;
    }

    private void write(Bytes lines) {
        int[] key = place.table().positionsOf(place.table().keyColumns());
        List<List<Fields.Field>> keys = new ArrayList<>();
        for (Cursor in = new Cursor(lines.array(), 0, lines.size()); in.hasMore(); ) {
            keys.add(Arrays.stream(key).mapToObj(Fields.readLine(in)::get).toList());
        }
        // A row that was missing may have been written since.
        delete(keys);
        if (lines.size() > 0) {
            copy.rows().load(place, lines.array(), lines.size());
        }
    }

    private void delete(List<List<Fields.Field>> keys) {
        SqlSession session = copy.session();
        for (int i = 0; i < keys.size(); i += KEYS_AT_ONCE) {
            session.execute(
                    "delete from " + place.name(),
                    "DELETE FROM " + session.dialect().quote(place.name()) + " WHERE "
                            + copy.rows()
                                    .among(
                                            place,
                                            place.table().keyColumns(),
                                            keys.subList(i, Math.min(keys.size(), i + KEYS_AT_ONCE))));
        }
    }
}
