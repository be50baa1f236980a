package dev.literatim.sink.sql;

import static java.util.Objects.requireNonNull;

import dev.literatim.catalog.Catalog;
import dev.literatim.catalog.Progress;
import dev.literatim.change.Segment;
import dev.literatim.delivery.Note;
import dev.literatim.encode.Operation;
import dev.literatim.schema.Outage;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * Applies the log over several connections. Each commits by itself, so a reader of the target can see part of a
 * transaction.
 */
final class Lanes implements AutoCloseable {
    private final Control control;
    private final Catalog catalog;
    private final Set<Long> keptWhole = new TreeSet<>();
    private final Spread spread;
    private final List<Lane> lanes = new ArrayList<>();

    /** For the tables that have changes since the last commit. */
    private final Map<Long, Integer> chosen = new HashMap<>();

    /** The control is the pipeline's own session, which takes no rows. */
    Lanes(Control control, Catalog catalog, SqlTarget target, long epoch) {
        this.control = control;
        this.catalog = catalog;
        new Notes(control).read(Note.KeptWhole.class).ifPresent(note -> keptWhole.addAll(note.tables()));
        spread = new Spread(catalog, target.dialect(), target.writers(), keptWhole);
        try {
            while (lanes.size() < target.writers()) {
                lanes.add(new Lane(target.connectWriter(epoch), catalog, target.baseline()));
            }
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    void add(Segment segment) {
        int lane = chosen.computeIfAbsent(segment.table(), spread::laneOfTable);
        if (lane != Spread.BY_KEY) {
            lanes.get(lane).add(segment.table(), segment.changes());
            return;
        }
        while (segment.changes().hasMore()) {
            Spread.Change change = Spread.Change.read(segment.changes());
            if (spread.movesRow(segment.table(), change) || movesExtraValues(segment.table(), change)) {
                throw keepWhole(segment.table());
            }
            lanes.get(Spread.laneOfKey(change.key(), lanes.size())).add(segment.table(), change.whole());
        }
    }

    private boolean movesExtraValues(long table, Spread.Change change) {
        return change.operation() == Operation.SUPERSEDE
                && !control.guard()
                        .extraColumns()
                        .of(control.place(catalog.get(table)))
                        .isEmpty();
    }

    private Outage keepWhole(long table) {
        keptWhole.add(table);
        control.session().rollBack();
        new Notes(control).write(new Note.KeptWhole(List.copyOf(keptWhole)));
        control.session().commit();
        return new Outage(
                "A key of " + catalog.get(table).name()
                        + " was changed, and the row has values that the log does not show, so one writer takes that table from now on.",
                null);
    }

    void commit(long epoch, Progress progress) {
        for (int i = 0; i < lanes.size(); i++) {
            int lane = i;
            lanes.get(i).commit(epoch, tables -> {
                Map<Boolean, Set<Long>> byKey = tables.stream()
                        .collect(Collectors.partitioningBy(
                                table -> requireNonNull(chosen.get(table)) == Spread.BY_KEY, Collectors.toSet()));
                return new LaneMark(
                        lane,
                        lanes.size(),
                        progress.position(),
                        requireNonNull(byKey.get(false)),
                        requireNonNull(byKey.get(true)));
            });
        }
        lanes.forEach(Lane::drain);
        chosen.clear();
    }

    @Override
    public void close() {
        lanes.forEach(Lane::close);
    }
}
