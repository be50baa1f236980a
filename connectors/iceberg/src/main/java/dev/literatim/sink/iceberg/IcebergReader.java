package dev.literatim.sink.iceberg;

import dev.literatim.catalog.Progress;
import dev.literatim.catalog.TableState;
import dev.literatim.compare.SourceCells;
import dev.literatim.compare.TableCopy;
import dev.literatim.compare.TargetReader;
import dev.literatim.keyvalue.CommitRecord;
import dev.literatim.position.Position;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Reads the tables for verify. A snapshot is only the pipeline's state, until {@link #pin} shows that a table stood
 * there too.
 */
final class IcebergReader implements TargetReader {
    private final IcebergTarget target;
    private final ControlStore control;
    private ControlState state = ControlState.NEW;
    private List<TableState> tables = List.of();

    /** The table, and after it any history. */
    private final Map<TableName, org.apache.iceberg.Table> pinned = new LinkedHashMap<>();

    IcebergReader(IcebergTarget target) {
        this.target = target;
        control = target.openStore();
    }

    @Override
    public Optional<Position> openSnapshot() {
        state = control.lake().call(control::state);
        tables = state.list("table/", TableState.class);
        return state.head()
                .filter(head -> head.unfinished() == null && state.decided() == null)
                .map(CommitRecord::progress)
                .map(Progress::position);
    }

    @Override
    public List<TableState> states(Collection<Long> ids) {
        return tables.stream().filter(table -> ids.contains(table.id())).toList();
    }

    @Override
    public boolean transactional() {
        return false;
    }

    @Override
    public boolean pin(TableName table) {
        return control.lake().call(() -> {
            pinned.clear();
            holdersOf(table)
                    .forEach(name -> control.lake()
                            .find(name)
                            .ifPresent(found -> pinned.put(name, new StagedTable(found).table())));
            return control.state().sequence() == state.sequence();
        });
    }

    private Stream<TableName> holdersOf(TableName table) {
        return target.mapping().placesOf(table, target.mapping().shaping().hasHistory(table)).stream()
                .limit(2);
    }

    @Override
    public Optional<String> obstacle(Table table) {
        return holdersOf(table.name()).flatMap(name -> obstacle(name).stream()).findFirst();
    }

    private Optional<String> obstacle(TableName name) {
        org.apache.iceberg.Table held = pinned.get(name);
        if (held == null) {
            return Optional.of("there is no Iceberg table " + name);
        } else if (new Marks(held.properties())
                .shape()
                .or(() -> state.get(TableShape.recordKey(name), TableShape.class))
                .filter(shape -> shape.matches(held.schema()))
                .isEmpty()) {
            return Optional.of("the Iceberg table " + name + " has other columns");
        }
        try {
            control.lake().call(() -> LiveFile.of(held));
            return Optional.empty();
        } catch (Drift.Found found) {
            return Optional.of("the Iceberg table " + name + " " + found.getMessage());
        }
    }

    @Override
    public TableCopy copyOf(Table table, List<Table> others, SourceCells source) {
        return new IcebergCopy(target, control.lake(), () -> List.copyOf(pinned.values()), table, source);
    }

    @Override
    public void releaseSnapshot() {
        pinned.clear();
    }

    @Override
    public void close() {
        control.close();
    }
}
