package dev.literatim.sink.iceberg;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.literatim.catalog.Catalog;
import dev.literatim.catalog.SchemaOperation;
import dev.literatim.catalog.StateJson;
import dev.literatim.catalog.TableState;
import dev.literatim.engine.SchemaOperationHandler;
import dev.literatim.engine.SpoolReplay;
import dev.literatim.keyvalue.CommitRecord;
import dev.literatim.mapping.Mapping;
import dev.literatim.mapping.Share;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import dev.literatim.union.UnionTable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;

/** What the next commit will do to the tables and to the records. Nothing here changes either. */
final class CommitPlan implements SchemaOperationHandler {
    private static final String VACATED = "vacated/";
    private static final String UNIONS = "union/";

    private final IcebergTarget target;
    private final ControlStore control;
    private final PendingRows rows;
    private final ControlState state;
    private final List<TableCommit> commits = new ArrayList<>();
    private final Map<String, @Nullable String> records = new HashMap<>();
    private final Set<TableName> vacated;
    private final Map<TableName, Optional<UnionTable>> unions = new HashMap<>();
    private final Set<TableName> locked = new LinkedHashSet<>();
    private final List<String> spent = new ArrayList<>();

    CommitPlan(IcebergTarget target, ControlStore control, PendingRows rows) {
        this.target = target;
        this.control = control;
        this.rows = rows;
        state = control.state();
        vacated = new LinkedHashSet<>(state.list(VACATED, TableName.class));
    }

    static String copyKey(long copy, long table) {
        return "copy/" + copy + "/" + table;
    }

    static String filesKeys(long copy, long table) {
        return "files/" + copy + "/" + table + "/";
    }

    <T> Optional<T> get(String key, Class<T> type) {
        return records.containsKey(key)
                ? Optional.ofNullable(records.get(key)).map(json -> StateJson.read(json, type))
                : state.get(key, type);
    }

    void put(String key, @Nullable Object value) {
        records.put(key, value == null ? null : StateJson.writeText(value));
    }

    TableShape shape(TableName name) {
        return get(TableShape.recordKey(name), TableShape.class).orElseThrow();
    }

    void spool(long copy, long part, String location) {
        put("spool/" + copy + "/" + part, location);
    }

    String spooled(long copy, long part) {
        return get("spool/" + copy + "/" + part, String.class).orElseThrow();
    }

    /** Operations come after a commit of the rows, and at its position. */
    void add(TableCommit.Kind kind, TableShape shape, List<String> parts) {
        add(kind, shape, shape, parts, null);
    }

    void add(
            TableCommit.Kind kind,
            TableShape shape,
            TableShape former,
            List<String> parts,
            TableCommit.@Nullable Ending ending) {
        commits.add(new TableCommit(
                kind, shape, former, parts, position(state.head().orElseThrow()), ending, null, null, null));
    }

    void addToHistory(TableShape shape, TableCommit.@Nullable Renewal renewal, TableCommit.@Nullable Gap gap) {
        commits.add(new TableCommit(
                TableCommit.Kind.CHANGE,
                shape,
                shape,
                List.of(),
                position(state.head().orElseThrow()),
                null,
                renewal,
                gap,
                null));
    }

    /** As {@link #shape}, for the rows of one source table. */
    TableShape shapeFor(Share share) {
        TableShape shape = shape(share.table());
        return union(share.table())
                .map(union ->
                        shape.writtenBy(union, requireNonNull(union.members().get(share.shard()))))
                .orElse(shape);
    }

    boolean isMember(Share share) {
        return union(share.table())
                .filter(union -> union.shardsOf(target.pipeline()).contains(share.shard()))
                .isPresent();
    }

    /** The merged tables that have been {@linkplain TableLocks locked} for it. */
    Set<TableName> locked() {
        return locked;
    }

    /** With those that this plan has changed. */
    List<UnionTable> unions() {
        return Stream.concat(
                        state.list(UNIONS, UnionTable.class).stream()
                                .map(union -> union.table().name()),
                        List.copyOf(unions.keySet()).stream())
                .distinct()
                .flatMap(name -> union(name).stream())
                .toList();
    }

    Optional<UnionTable> union(TableName name) {
        return unions.computeIfAbsent(name, unused -> get(unionKey(name), UnionTable.class));
    }

    void record(TableName name, @Nullable UnionTable union) {
        unions.put(name, Optional.ofNullable(union));
        put(unionKey(name), union);
    }

    static String unionKey(TableName name) {
        return UNIONS + StateJson.writeText(name);
    }

    /** Makes a table the pipeline's, and empty. */
    TableShape startOver(Table table) {
        TableShape shape = claim(table);
        fill(shape, List.of());
        return shape;
    }

    /** The parts of a copy's chunks, and then those of the changes that have waited for it. */
    List<String> partsOf(long copy, TableState table) {
        return Stream.concat(
                        state.list(filesKeys(copy, table.id()), String.class).stream(),
                        rows.drain(table.name()).stream())
                .toList();
    }

    void spend(long copy) {
        spent.addAll(state.list("spool/" + copy + "/", String.class));
    }

    private static String position(CommitRecord head) {
        return requireNonNull(head.progress()).position().toString();
    }

    private TableShape claim(Table table) {
        Optional<TableMetadata> held = target.claimable(control, table);
        int lastFieldId = get(TableShape.recordKey(table.name()), TableShape.class)
                .map(TableShape::lastFieldId)
                .orElse(0);
        TableShape shape = held.map(metadata -> TableShape.replacing(metadata, lastFieldId, table, target.spelling()))
                .orElseGet(() -> TableShape.fresh(table, target.spelling()));
        add(TableCommit.Kind.CLAIM, shape, List.of());
        return shape;
    }

    private void replace(TableShape shape, List<String> parts) {
        add(TableCommit.Kind.REPLACE, shape, parts);
        put(TableShape.recordKey(shape.name()), shape);
    }

    private void fill(TableShape shape, List<String> parts) {
        replace(shape, parts);
        vacated.remove(shape.name());
        put(VACATED + StateJson.writeText(shape.name()), null);
    }

    @Override
    public void create(SchemaOperation.Create operation) {
        startOver(operation.table());
    }

    @Override
    public void alter(SchemaOperation.Alter operation) {
        TableShape former = shape(operation.after().name());
        TableShape shape = former.altered(operation.before(), operation.after(), target.spelling());
        if (!shape.schemaJson().equals(former.schemaJson())) {
            add(TableCommit.Kind.CHANGE, shape, former, List.of(), null);
        }
        put(TableShape.recordKey(shape.name()), shape);
    }

    /** The rows are copied again under their new name. */
    @Override
    public void rename(SchemaOperation.Rename operation) {
        operation.moves().forEach(move -> vacated.add(move.from()));
    }

    @Override
    public void truncate(SchemaOperation.Truncate operation) {
        get(TableShape.recordKey(operation.name()), TableShape.class).ifPresent(shape -> replace(shape, List.of()));
    }

    @Override
    public void drop(SchemaOperation.Drop operation) {
        vacated.add(operation.name());
    }

    @Override
    public void beginCopy(SchemaOperation.BeginCopy operation) {
        operation.tables().forEach(table -> put(copyKey(operation.copy(), table.id()), claim(table.table())));
    }

    @Override
    public void abandonCopy(SchemaOperation.AbandonCopy operation) {
        spent.addAll(state.list("files/" + operation.copy() + "/", String.class));
        spend(operation.copy());
    }

    @Override
    public void finishCopy(SchemaOperation.FinishCopy operation, SpoolReplay replay) {
        Function<TableState, TableShape> shapes = table ->
                get(copyKey(operation.copy(), table.id()), TableShape.class).orElseThrow();
        replay.byTable((table, changes) -> rows.add(table, () -> shapes.apply(table), changes));
        for (TableState table : operation.tables()) {
            fill(shapes.apply(table), partsOf(operation.copy(), table));
            if (Mapping.hidesAny(table.choices())) {
                add(TableCommit.Kind.FORGET, shapes.apply(table), List.of());
            }
        }
        spend(operation.copy());
    }

    /** A table whose name another has taken, as in a swap, stays until that one's copy replaces its rows. */
    void dropVacated(Catalog catalog) {
        Set<TableName> taken = catalog.tables().stream().map(TableState::name).collect(Collectors.toSet());
        for (TableName name : vacated) {
            put(VACATED + StateJson.writeText(name), taken.contains(name) ? name : null);
            if (!taken.contains(name)) {
                add(TableCommit.Kind.DROP, TableShape.unknown(name), List.of());
                put(TableShape.recordKey(name), null);
            }
        }
    }

    ControlState.Decided decide(Map<String, byte @Nullable []> others, CommitRecord head) {
        rows.names()
                .forEach(name -> commits.add(
                        TableCommit.of(TableCommit.Kind.CHANGE, shape(name), rows.drain(name), position(head))));
        for (TableName name : locked) {
            TableShape shape = get(TableShape.recordKey(name), TableShape.class).orElse(TableShape.unknown(name));
            commits.add(new TableCommit(
                    TableCommit.Kind.UNLOCK,
                    shape,
                    shape,
                    List.of(),
                    position(head),
                    null,
                    null,
                    null,
                    union(name).orElse(null)));
        }
        others.forEach((key, json) -> records.put(key, json == null ? null : new String(json, UTF_8)));
        put(CommitRecord.KEY, head);
        return new ControlState.Decided(commits, records);
    }

    /** The files that the commit leaves without a use. */
    List<String> spent() {
        return spent;
    }
}
