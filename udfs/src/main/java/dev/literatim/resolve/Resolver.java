package dev.literatim.resolve;

import static java.util.Objects.requireNonNull;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import dev.literatim.catalog.RowState;
import dev.literatim.change.Batch;
import dev.literatim.change.BatchHeader;
import dev.literatim.change.Layout;
import dev.literatim.change.LoggedRows;
import dev.literatim.change.Route;
import dev.literatim.decode.RowReader;
import dev.literatim.encode.CellEncoder;
import dev.literatim.encode.Format;
import dev.literatim.filter.RowFilters;
import dev.literatim.filter.Sieve;
import dev.literatim.schema.Collator;
import dev.literatim.schema.Column;
import dev.literatim.schema.Generator;
import dev.literatim.schema.KeyEquality;
import dev.literatim.schema.Table;
import dev.literatim.text.Transcoders;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Takes the log's raw batches in order, and gives raw batches in which every change is there, with whole rows. */
public final class Resolver {
    /** As large as a batch from the log can be, so that most pass as one. */
    private static final int PART_BYTES = 2 << 20;

    /** What the routes of one batch share. */
    record Context(
            KeyEquality equality,
            Generator generator,
            ResolvedRows out,
            Cascaded cascaded,
            BiFunction<Table, Column, CellEncoder> masks) {}

    private static final byte[] NOTHING = {};
    private static final byte[] DIRECTORY = {0};

    private final Format format;
    private final Sieve sieve;
    private final RowStore store;
    private final KeyEquality equality;
    private final Generator generator;
    private final Transcoders transcoders = new Transcoders();
    private final Map<Long, Layout> layouts = new HashMap<>();
    private final Map<Long, RowReader> readers = new HashMap<>();
    private final Map<Long, RowState> rowStates = new HashMap<>();
    private final Cascaded cascaded = new Cascaded();
    private final Bytes resolved = new Bytes();

    public Resolver(Format format, RowFilters filters, RowStore store, Collator collator, Generator generator) {
        sieve = new Sieve(filters, collator);
        this.generator = generator;
        this.format = format;
        this.store = store;
        equality = new KeyEquality(collator);
    }

    public void learn(BatchHeader.SchemaVersion schema) {
        transcoders.learn(schema.codePages());
        layouts.put(schema.layout().version(), schema.layout());
    }

    public void forgetLayouts() {
        layouts.clear();
        readers.clear();
    }

    /** Whoever takes a part must clear its bytes. */
    public void resolve(Batch batch, BiConsumer<BatchHeader, Bytes> parts) {
        BatchHeader.LogBatch header = (BatchHeader.LogBatch) batch.header();
        ResolvedRows out = new ResolvedRows(header, resolved, PART_BYTES, parts);
        Context context = new Context(
                equality,
                generator,
                out,
                cascaded,
                (table, column) ->
                        sieve.stored(table, column, format.mask(table.name(), column, transcoders), transcoders));
        @Nullable
        RouteResolver[] resolvers = header.routes().stream()
                .map(route -> route.steps().isEmpty() ? null : resolver(route, context))
                .toArray(RouteResolver[]::new);
        for (Cursor events = batch.cursor(); events.hasMore(); ) {
            LoggedRows event = LoggedRows.read(events);
            Optional.ofNullable(resolvers[event.route()]).ifPresent(resolver -> resolver.expect(event));
        }
        for (Cursor events = batch.cursor(); events.hasMore(); ) {
            LoggedRows event = LoggedRows.read(events);
            cascaded.enter(event.gtid());
            RouteResolver resolver = resolvers[event.route()];
            if (resolver == null) {
                out.logged(header.routes().get(event.route()), event, new Cursor(NOTHING), event.body());
            } else {
                resolver.resolve(event);
            }
        }
        out.finish();
        Optional.ofNullable(requireNonNull(header.resolving()).rowStates()).ifPresent(this::keepOnly);
    }

    private RouteResolver resolver(Route route, Context context) {
        Layout layout = requireNonNull(layouts.get(route.layout()));
        RowReader reader = readers.computeIfAbsent(
                route.layout(),
                unused -> new RowReader(
                        layout, column -> format.hides(layout.table().name(), column), format.keepsJsonTypes()));
        return new RouteResolver(
                route, layout, reader, route.steps().stream().map(this::step).toList(), context);
    }

    private CascadeRun.Step step(Route.Step plan) {
        Table table = requireNonNull(layouts.get(plan.output().layout())).table();
        return new CascadeRun.Step(
                plan,
                table,
                plan.rowState() == null
                        ? null
                        : new StoredTable(
                                requireNonNull(rowStates.get(plan.rowState())), table, store, equality, cascaded));
    }

    /**
     * The store lists the ids under which it may have rows, since a restored one can hold some that no record names.
     */
    private void keepOnly(List<RowState> states) {
        Set<Long> listed = new HashSet<>();
        store.scan(DIRECTORY, (id, nothing) -> listed.add(ByteBuffer.wrap(id).getLong()));
        rowStates.clear();
        states.stream().filter(RowState::storesRows).forEach(state -> rowStates.put(state.id(), state));
        for (long id : listed) {
            if (!rowStates.containsKey(id)) {
                new StoredRows(store, id).discard();
                store.remove(DIRECTORY, bytes(id));
            }
        }
        rowStates.keySet().stream()
                .filter(id -> !listed.contains(id))
                .forEach(id -> store.put(DIRECTORY, bytes(id), NOTHING));
    }

    private static byte[] bytes(long id) {
        return ByteBuffer.allocate(Long.BYTES).putLong(id).array();
    }
}
