package dev.literatim.sink.mysql;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.literatim.connector.Finishing;
import dev.literatim.schema.Collation;
import dev.literatim.schema.Column;
import dev.literatim.schema.ColumnType;
import dev.literatim.schema.DataType;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import dev.literatim.sink.sql.Dialect;
import dev.literatim.sink.sql.Inspector;
import dev.literatim.sink.sql.PhysicalTable;
import dev.literatim.sink.sql.SchemaMismatch;
import dev.literatim.sink.sql.SqlSession;
import dev.literatim.sink.sql.TargetTable;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads all that bears on a table from {@code information_schema}, in one query for each database. */
final class MySqlInspector implements Inspector {
    /** With more, it is quicker to ask for the whole database. */
    private static final int MOST_NAMED = 200;

    private static final Pattern GENERATED =
            Pattern.compile("(?i)(VIRTUAL|STORED|PERSISTENT) GENERATED|ROW (START|END)");
    private static final Set<String> TRANSACTIONAL = Set.of("innodb", "rocksdb");

    /** A view, the column that has its table's name, a condition, and the parts of a fact. */
    private record Source(String view, String prefix, String condition, List<String> parts) {}

    private static final int PARTS = 7;
    private static final List<Source> SOURCES = List.of(
            new Source("tables", "table_", "", List.of("table_name", "table_type", "engine")),
            new Source(
                    "columns",
                    "table_",
                    "",
                    List.of(
                            "table_name",
                            "column_name",
                            "column_type",
                            "collation_name",
                            "is_nullable",
                            "extra",
                            "column_default")),
            new Source(
                    "statistics", "table_", " AND non_unique = 0", List.of("table_name", "index_name", "column_name")),
            new Source(
                    "triggers",
                    "event_object_",
                    "",
                    List.of(
                            "event_object_table",
                            "trigger_name",
                            "action_timing",
                            "event_manipulation",
                            "action_statement")));

    private final SqlSession session;
    private final Dialect dialect;
    private final HiddenTriggers hidden;
    private final OutsideKeys outside;
    private @Nullable Boolean foldsNames;
    private @Nullable MySqlTypes types;

    MySqlInspector(SqlSession session) {
        this.session = session;
        dialect = session.dialect();
        hidden = new HiddenTriggers(session);
        outside = new OutsideKeys(session);
    }

    @Override
    public TableName canonical(TableName name) {
        if (foldsNames == null) {
            foldsNames =
                    !session.strings("SELECT @@lower_case_table_names").get(0).equals("0");
        }
        return foldsNames ? new TableName(lower(name.database()), lower(name.table())) : name;
    }

    private static String lower(String name) {
        return name.toLowerCase(Locale.ROOT);
    }

    @Override
    public String canonicalColumn(String quoted) {
        return lower(quoted);
    }

    @Override
    public Map<TableName, TargetTable> read(Collection<TableName> names) {
        Map<TableName, TableName> given = new HashMap<>();
        names.forEach(name -> given.put(canonical(name), name));
        Map<TableName, TargetTable> tables = new LinkedHashMap<>();
        given.keySet().stream()
                .collect(Collectors.groupingBy(TableName::database))
                .forEach((database, some) -> {
                    for (List<String> fact : session.query(facts(database, some), MySqlInspector::parts)) {
                        // The server may have matched the name without regard to case.
                        TableName name = given.get(canonical(new TableName(database, fact.get(1))));
                        if (name != null) {
                            add(name, tables.computeIfAbsent(name, unused -> new TargetTable()), fact);
                        }
                    }
                });
        return tables;
    }

    private String facts(String database, List<TableName> names) {
        String listed = names.stream().map(name -> dialect.text(name.table())).collect(joining(", "));
        String chosen = names.size() == 1 ? " = " + listed : " IN (" + listed + ")";
        return SOURCES.stream()
                .map(source -> "SELECT '" + source.view() + "', "
                        + IntStream.range(0, PARTS)
                                .mapToObj(i -> i < source.parts().size()
                                        ? "CAST(" + source.parts().get(i) + " AS CHAR)"
                                        : "NULL")
                                .collect(joining(", "))
                        + " FROM information_schema." + source.view() + " WHERE " + source.prefix() + "schema = "
                        + dialect.text(database)
                        + (names.size() > MOST_NAMED
                                ? ""
                                : " AND " + source.parts().get(0) + chosen) + source.condition())
                .collect(joining(" UNION ALL "));
    }

    /** Null becomes the empty string, except that an empty default becomes a pair of quotes. */
    private static List<String> parts(ResultSet row) throws SQLException {
        List<String> parts = new ArrayList<>();
        for (int i = 0; i <= PARTS; i++) {
            String part = row.getString(i + 1);
            parts.add(part == null ? "" : i == PARTS && part.isEmpty() ? "''" : part);
        }
        return parts;
    }

    private void add(TableName name, TargetTable table, List<String> fact) {
        switch (fact.get(0)) {
            case "tables" -> storage(name, fact.get(2), fact.get(3)).ifPresent(table.peculiarities()::add);
            case "columns" ->
                table.columns()
                        .add(new TargetTable.Field(
                                fact.get(2),
                                fact.get(3),
                                fact.get(4),
                                fact.get(5).equals("YES"),
                                filling(fact.get(6), fact.get(7)),
                                fact.get(7)));
            case "statistics" -> key(table, fact.get(2)).columns().add(fact.get(3));
            default ->
                table.triggers()
                        .add(new TargetTable.Trigger(
                                "the trigger " + fact.get(2),
                                fact.get(3).equals("BEFORE"),
                                Stream.of(fact.get(4).split(",", -1))
                                        .map(TargetTable.Event::valueOf)
                                        .collect(Collectors.toSet()),
                                fact.get(5).isEmpty() ? null : fact.get(5)));
        }
    }

    private static TargetTable.Filling filling(String extra, String initial) {
        if (GENERATED.matcher(extra).find()) {
            return TargetTable.Filling.GENERATED;
        }
        if (lower(extra).contains("on update") && Finishing.NOW.matcher(initial).matches()) {
            return TargetTable.Filling.STAMP;
        }
        return extra.contains("auto_increment") ? TargetTable.Filling.COUNTER : TargetTable.Filling.DEFAULT;
    }

    private static TargetTable.Key key(TargetTable table, String name) {
        if (table.uniqueKeys().stream().noneMatch(key -> key.name().equals(name))) {
            table.uniqueKeys().add(new TargetTable.Key(name, name.equals("PRIMARY"), new ArrayList<>()));
        }
        return table.uniqueKeys().stream()
                .filter(key -> key.name().equals(name))
                .findFirst()
                .orElseThrow();
    }

    private Optional<SchemaMismatch> storage(TableName name, String kind, String engine) {
        boolean versioned = kind.equals("SYSTEM VERSIONED");
        if (!versioned && !kind.equals("BASE TABLE")) {
            return Optional.of(SchemaMismatch.attached(
                    name,
                    "is a " + lower(kind) + ", not a table",
                    "Drop or rename it, or give the source's table another name with --rename.",
                    SchemaMismatch.Stops.EVERYTHING));
        }
        if (!TRANSACTIONAL.contains(lower(engine))) {
            return Optional.of(SchemaMismatch.defined(
                    name,
                    "has the engine " + engine + ", whose rows cannot commit together with the job's position",
                    "Run: ALTER TABLE " + dialect.quote(name) + " ENGINE = InnoDB;"));
        }
        return Optional.of(SchemaMismatch.attached(
                        name,
                        "is system-versioned, so the target will refuse to truncate or alter it",
                        "Run: ALTER TABLE " + dialect.quote(name) + " DROP SYSTEM VERSIONING;",
                        SchemaMismatch.Stops.NOTHING))
                .filter(unused -> versioned);
    }

    private MySqlTypes types() {
        if (types == null) {
            types = new MySqlTypes(session);
        }
        return types;
    }

    @Override
    public String ownType(Table table, Column column) {
        return types().type(column.type());
    }

    @Override
    public boolean nullable(Column column) {
        return column.nullable();
    }

    @Override
    public boolean holds(Table table, Column column, Role role, TargetTable.Field field) {
        ColumnType source = column.type();
        if (MySqlTypeFit.parse(field.type(), field.collation())
                .filter(target -> MySqlTypeFit.holds(source, target))
                .isEmpty()) {
            return false;
        }
        // A row without a key is found by its bytes.
        if (source.family() != DataType.Family.TEXT || role == Role.VALUE || role == Role.WHOLE_ROW) {
            return true;
        }
        Collation own = requireNonNull(source.collation());
        Collation found = Collation.named(field.collation());
        return (role == Role.KEY ? MySqlTypeFit.tellsApart(own, found) : MySqlTypeFit.alike(own, found))
                || types().collation(source).equals(dialect.quote(field.collation()));
    }

    @Override
    public List<Optional<String>> routines(Set<String> names) {
        return session.query(
                "SELECT routine_definition FROM information_schema.routines WHERE routine_schema <> 'sys' AND LOWER(routine_name) IN "
                        + list(names),
                row -> Optional.ofNullable(row.getString(1)));
    }

    @Override
    public List<Optional<String>> reactions(Set<String> names) {
        // A write to a view is one to the tables that it selects from.
        return session.query(
                "SELECT CAST(action_statement AS CHAR) FROM information_schema.triggers WHERE LOWER(event_object_table) IN "
                        + list(names)
                        + " UNION SELECT CAST(CONCAT('DELETE ', NULLIF(view_definition, '')) AS CHAR) FROM information_schema.views"
                        + " WHERE table_schema NOT IN ('sys', 'mysql') AND LOWER(table_name) IN " + list(names),
                row -> Optional.ofNullable(row.getString(1)));
    }

    private String list(Set<String> names) {
        return names.stream().map(dialect::text).collect(joining(", ", "(", ")"));
    }

    @Override
    public void beforeWriting(TableName table) {
        hidden.watch(table);
    }

    @Override
    public boolean hidesTriggers(TableName table) {
        return hidden.possibleIn(table.database());
    }

    @Override
    public List<SchemaMismatch> harm() {
        return hidden.fired();
    }

    @Override
    public List<SchemaMismatch> orphans(Collection<TableName> changed, Predicate<TableName> inPipeline) {
        return fromOutside(changed, inPipeline)
                .filter(outside::orphans)
                .map(outside::mismatch)
                .toList();
    }

    @Override
    public List<SchemaMismatch> harmOfEmptying(Collection<TableName> tables, Predicate<TableName> inPipeline) {
        outside.forget();
        return fromOutside(
                        tables,
                        inPipeline.or(
                                child -> tables.stream().map(this::canonical).anyMatch(child::equals)))
                .filter(outside::inUse)
                .map(outside::mismatch)
                .toList();
    }

    @Override
    public List<SchemaMismatch> harmOfReplacing(TableName table, PhysicalTable fresh, Predicate<TableName> inPipeline) {
        outside.forget();
        return fromOutside(List.of(table), inPipeline)
                .filter(link -> outside.orphansUnder(link, fresh))
                .map(outside::mismatch)
                .toList();
    }

    @Override
    public void renamed() {
        outside.forget();
    }

    private Stream<TargetTable.Link> fromOutside(Collection<TableName> parents, Predicate<TableName> inPipeline) {
        return outside.to(parents.stream().map(this::canonical).collect(Collectors.toSet())).stream()
                .filter(link -> !inPipeline.test(link.child()));
    }
}
