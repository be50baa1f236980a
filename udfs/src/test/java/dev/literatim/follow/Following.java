package dev.literatim.follow;

import static java.util.stream.Collectors.joining;

import dev.literatim.catalog.Catalog;
import dev.literatim.catalog.CatalogChange;
import dev.literatim.catalog.PipelineState;
import dev.literatim.catalog.Progress;
import dev.literatim.catalog.RowState;
import dev.literatim.catalog.SchemaOperation;
import dev.literatim.catalog.Scope;
import dev.literatim.catalog.StateJson;
import dev.literatim.catalog.TableFilter;
import dev.literatim.catalog.TableState;
import dev.literatim.ddl.Sample;
import dev.literatim.ddl.Statement;
import dev.literatim.encode.Format;
import dev.literatim.encode.MySqlFormat;
import dev.literatim.filter.RowFilters;
import dev.literatim.mapping.Mapping;
import dev.literatim.position.Position;
import dev.literatim.schema.Collation;
import dev.literatim.schema.Column;
import dev.literatim.schema.ServerVersion;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import dev.literatim.text.Transcoder;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One pipeline's catalog over the database d, with a map for its source. It tells what the target is asked to do. */
final class Following {
    private static final String ORIGIN = "3e11fa47-71ca-11e1-9e33-c80aa9429562:1-";

    private final Map<TableName, Table> source = new LinkedHashMap<>();
    CatalogEditor editor = new CatalogEditor(
            new PipelineState(new Progress(Position.EMPTY, 0, 0, 0, Map.of(), null), Scope.UNKNOWN, List.of()), null);
    /** The catalog as the target has it. */
    final Catalog stored = Catalog.of(null);

    TableLifecycle lifecycle;
    SnapshotScheduler scheduler;
    DdlFollower ddl;
    RowRouter router;
    Format format;
    Mapping mapping = Mapping.NONE;
    RowFilters rowFilters = RowFilters.NONE;
    ServerVersion server = Sample.MYSQL.server();
    Omissions omissions = new Omissions(true, false, false, Omissions.Images.FULL);

    /** How many transactions the source has logged, and how many of them have been read. */
    Set<TableName> setAside = Set.of();

    int logged = 1;

    int read = 1;

    /** Each table is a name and its columns in brackets. */
    Following(OnDrop onDrop, String... tables) {
        this(new MySqlFormat(), onDrop, tables);
    }

    Following(Format format, OnDrop onDrop, String... tables) {
        this.format = format;
        Stream.of(tables).forEach(this::sourceHas);
        restart(onDrop, "d.tmp");
    }

    /** With every table copied. */
    static Following live(OnDrop onDrop, String... tables) {
        Following following = new Following(onDrop, tables);
        following.settle();
        return following;
    }

    static TableName name(String table) {
        return new TableName("d", table);
    }

    void sourceHas(String definition) {
        Statement.CreateTable create = (Statement.CreateTable) Sample.MYSQL.parse("CREATE TABLE " + definition);
        source.put(create.name(), create.definition().apply(Collation.named("utf8mb4_general_ci")));
    }

    void sourceLacks(String table) {
        source.remove(name(table));
    }

    /** A new run, from the stored form of the catalog. */
    void restart(OnDrop onDrop, String... excluded) {
        operations();
        editor = new CatalogEditor(
                StateJson.read(
                        StateJson.write(new PipelineState(
                                new Progress(Position.EMPTY, 0, editor.lastId(), 0, Map.of(), null),
                                editor.catalog().scope(),
                                List.copyOf(stored.tables()))),
                        PipelineState.class),
                lifecycle == null ? null : lifecycle.rowStates().all());
        Policy policy = new Policy(
                        new TableFilter(List.of("d.*"), List.of(excluded)),
                        onDrop,
                        format,
                        mapping,
                        rowFilters,
                        OnBadTable.STOP)
                .without(setAside);
        lifecycle = new TableLifecycle(editor, policy);
        scheduler = new SnapshotScheduler(editor, lifecycle, policy, this::lookup, null);
        ddl = new DdlFollower(
                editor,
                lifecycle,
                scheduler,
                policy,
                CurrentTable.UNKNOWN,
                charset -> Transcoder.forUnicode(charset).orElseThrow());
        router = new RowRouter(editor, lifecycle, policy, server, TableState::id);
        lifecycle.rowStates().expect(omissions);
        lifecycle.reconcile();
    }

    private SchemaLookup lookup(Set<TableName> names, TableFilter all, Predicate<TableName> known) {
        Map<TableName, SchemaLookup.Finding> found = new LinkedHashMap<>();
        source.forEach((name, table) -> {
            if (names.contains(name) || (all != null && all.includes(name) && !known.test(name))) {
                found.put(name, new SchemaLookup.Found(table));
            }
        });
        names.forEach(name -> found.putIfAbsent(name, new SchemaLookup.Missing()));
        return new SchemaLookup(
                Position.of(ORIGIN + logged),
                found,
                all == null ? null : Map.of("d", Collation.named("utf8mb4_general_ci")));
    }

    List<String> follow(String... statements) {
        Stream.of(statements).map(Sample.MYSQL::parse).forEach(ddl::follow);
        return operations();
    }

    List<String> admit() {
        scheduler.advance(Position.of(ORIGIN + read)::contains, () -> {});
        return operations();
    }

    /** As if every row state that is due had been read from the source, and the log had passed that. */
    void backfill() {
        lifecycle.reconcileDependencies();
        lifecycle.rowStates().due().forEach(state -> lifecycle.rowStates().loaded(state.table(), Position.EMPTY));
        lifecycle.rowStates().confirm(position -> true);
    }

    /** The phase of each row state, by its table's name. */
    Map<String, RowState.Phase> rowStates() {
        lifecycle.reconcileDependencies();
        return lifecycle.rowStates().all().stream()
                .collect(Collectors.toMap(
                        state -> editor.catalog().get(state.table()).name().table(), RowState::phase));
    }

    /** Until every table is live. */
    Following settled() {
        while (!lifecycle.settled()) {
            settle();
            backfill();
        }
        return this;
    }

    List<String> finishCopies() {
        List.copyOf(editor.catalog().tables()).forEach(table -> lifecycle.finish(table.copy(), null, null));
        return operations();
    }

    List<String> settle() {
        return Stream.concat(admit().stream(), finishCopies().stream()).toList();
    }

    TableState table(String name) {
        return editor.catalog().findAnywhere(name(name));
    }

    List<String> columns(String table) {
        return table(table).table().columns().stream().map(Column::name).toList();
    }

    /** Those since the last call, each in a few words. */
    List<String> operations() {
        CatalogChange drained = editor.drain();
        Optional.ofNullable(drained).ifPresent(stored::apply);
        return Stream.ofNullable(drained)
                .flatMap(change -> change.operations().stream())
                .map(Following::words)
                .toList();
    }

    private static String words(SchemaOperation operation) {
        if (operation instanceof SchemaOperation.Create create) {
            return "create " + create.table().name().table();
        } else if (operation instanceof SchemaOperation.Alter alter) {
            return "alter " + alter.after().name().table() + " to "
                    + alter.targetAfter().columns().stream().map(Column::name).collect(joining(","));
        } else if (operation instanceof SchemaOperation.Rename rename) {
            return rename.moves().stream()
                    .map(move -> move.from().table() + ">" + move.to().table())
                    .sorted()
                    .collect(joining(" ", "rename ", ""));
        } else if (operation instanceof SchemaOperation.Truncate truncate) {
            return "truncate " + truncate.name().table();
        } else if (operation instanceof SchemaOperation.Drop drop) {
            return "drop " + drop.name().table();
        } else if (operation instanceof SchemaOperation.BeginCopy begin) {
            return "copy " + names(begin.tables()) + (begin.tables().get(0).exact() ? " exactly" : "")
                    + (begin.tables().get(0).shadow() ? " aside" : "");
        } else if (operation instanceof SchemaOperation.AbandonCopy abandon) {
            return "abandon " + names(abandon.tables());
        }
        return "finish " + names(((SchemaOperation.FinishCopy) operation).tables());
    }

    private static String names(List<TableState> tables) {
        return tables.stream().map(table -> table.name().table()).sorted().collect(joining(","));
    }
}
