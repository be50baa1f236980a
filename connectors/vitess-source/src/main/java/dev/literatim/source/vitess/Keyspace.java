package dev.literatim.source.vitess;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.literatim.capture.SourceSettings;
import dev.literatim.filter.RowFilters;
import dev.literatim.mapping.Mapping;
import dev.literatim.position.GtidSet;
import dev.literatim.query.Queries;
import dev.literatim.query.Selects;
import dev.literatim.query.SourceCharacterSets;
import dev.literatim.schema.Column;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.ServerVersion;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Asks a keyspace about itself. A query for one shard goes to its MySQL as it is. Each query for a replica may reach
 * another one, which can be behind the stream, so tables and what has been logged are asked of the primaries.
 */
final class Keyspace implements AutoCloseable {
    private static final String EXECUTED = "SELECT @@global.gtid_executed";

    /** VitessSource's own tables, and those of its online DDL. */
    private static final Pattern INTERNAL =
            Pattern.compile("_vt_[a-zA-Z]+_[0-9a-f]{32}_\\d{14}_?|_[0-9a-f_]{36}_\\d{14}_(gho|ghc|del|new|vrepl)");

    /** VitessSource takes these for leftovers of pt-online-schema-change, and never sends their changes. */
    private static final Pattern NEVER_LOGGED = Pattern.compile("_.*_old");

    final Gateway gateway;
    private final SourceSettings settings;
    private final VitessSource options;
    private final SourceCharacterSets charsets = new SourceCharacterSets(this::anyShard);
    private @Nullable ServerVersion version;

    public Keyspace(SourceSettings settings) {
        this.settings = settings;
        options = VitessSource.of(settings);
        gateway = new Gateway(settings.server());
    }

    String name() {
        return settings.server().database();
    }

    Mapping mapping() {
        return settings.policy().mapping();
    }

    RowFilters rowFilters() {
        return settings.policy().rowFilters();
    }

    Optional<String> filter(Table table) {
        return Selects.filter(table, rowFilters(), charsets::transcoder);
    }

    /** Whether the target is a stream of events, whose consumers cannot take a change twice. */
    boolean feedsStream() {
        return !settings.policy().format().holdsTables();
    }

    VitessSource options() {
        return options;
    }

    List<String> cells() {
        return options.cellsAt(settings.server().host());
    }

    public SourceCharacterSets charsets() {
        return charsets;
    }

    boolean includes(TableName table) {
        return settings.policy().filter().includes(table)
                && !INTERNAL.matcher(table.table()).matches()
                && !NEVER_LOGGED.matcher(table.table()).matches();
    }

    /** The shards that are serving. */
    List<String> shards() {
        List<String> shards = own().rows("SHOW VITESS_SHARDS").stream()
                .map(row -> row.get(0))
                .filter(shard -> shard.startsWith(name() + "/"))
                .map(shard -> shard.substring(name().length() + 1))
                .sorted()
                .toList();
        if (shards.isEmpty()) {
            throw new Refusal("Vitess at " + settings.server() + " serves no keyspace " + name()
                    + ".\nCheck its spelling and case in --source.");
        }
        return shards;
    }

    /** For questions that vtgate answers itself. */
    Queries own() {
        return new Session("");
    }

    Queries shard(String shard) {
        return new Session(target(shard, options.tablets()));
    }

    Queries primary(String shard) {
        return new Session(target(shard, VitessSource.TabletType.PRIMARY));
    }

    Queries anyShard() {
        return shard(shards().get(0));
    }

    private String target(String shard, VitessSource.TabletType tablets) {
        return name() + ":" + shard + "@" + tablets.name().toLowerCase(Locale.ROOT);
    }

    /** What a tablet of the stream's type has logged in each shard, in VitessSource's form. */
    Map<String, String> positions() {
        Map<String, String> positions = new TreeMap<>();
        shards().forEach(shard -> positions.put(
                shard, GtidSet.VITESS_FLAVOR + GtidSet.parse(shard(shard).value(EXECUTED))));
        return positions;
    }

    /** The transactions of all shards. */
    public GtidSet logged() {
        GtidSet all = GtidSet.parse("");
        shards().forEach(shard -> all.addAll(primary(shard).value(EXECUTED)));
        return all;
    }

    GtidSet logged(String shard) {
        return GtidSet.parse(primary(shard).value(EXECUTED));
    }

    /** The included tables that any shard has. */
    public List<TableName> tables() {
        return shards().stream()
                .flatMap(shard -> tablesIn(shard).stream())
                .distinct()
                .filter(this::includes)
                .toList();
    }

    /** All of a shard's tables, whether or not the pipeline includes them. */
    List<TableName> tablesIn(String shard) {
        return tablesIn(shard, "");
    }

    private List<TableName> tablesIn(String shard, String condition) {
        return primary(shard)
                .rows(
                        "SELECT table_name FROM information_schema.tables WHERE table_schema = DATABASE() AND table_type = 'BASE TABLE'"
                                + condition + " ORDER BY 1")
                .stream()
                .map(row -> new TableName(name(), row.get(0)))
                .toList();
    }

    /** The tables that the user has asked for, and whose changes VitessSource does not send. */
    List<TableName> neverLogged() {
        return tablesIn(shards().get(0)).stream()
                .filter(settings.policy().filter()::includes)
                .filter(table -> NEVER_LOGGED.matcher(table.table()).matches())
                .toList();
    }

    /** The table filter of the log's VStream. */
    String streamFilter() {
        String shard = shards().get(0);
        return StreamFilter.of(
                        settings.policy().filter(),
                        name(),
                        tablesIn(shard).stream().map(TableName::table).toList())
                + exchangePartners(shard).stream()
                        .map(table -> "|" + StreamFilter.only(List.of(table)))
                        .collect(joining());
    }

    /**
     * The excluded tables that could exchange a partition with an included one. A tablet sends that ALTER only if the
     * filter has the partitioned table.
     */
    private List<String> exchangePartners(String shard) {
        List<String> partitioned = tablesIn(shard, " AND create_options LIKE '%partitioned%'").stream()
                .filter(table -> !includes(table))
                .map(TableName::table)
                .toList();
        if (partitioned.isEmpty()) {
            return partitioned;
        }
        Map<String, Set<String>> columns = columnsIn(shard);
        Set<Set<String>> included = columns.keySet().stream()
                .filter(table -> includes(new TableName(name(), table)))
                .map(columns::get)
                .collect(toSet());
        return partitioned.stream()
                .filter(table -> included.contains(columns.get(table)))
                .toList();
    }

    /** The names of each table's columns. */
    Map<String, Set<String>> columnsIn(String shard) {
        return primary(shard)
                .rows("SELECT table_name, column_name FROM information_schema.columns WHERE table_schema = DATABASE()")
                .stream()
                .collect(groupingBy(row -> row.get(0), Collectors.mapping(row -> row.get(1), toSet())));
    }

    /** Begins a query whose timestamps are in UTC, which a pooled connection's need not be. */
    static String select(Stream<String> expressions) {
        return expressions.collect(joining(", ", "SELECT /*+ SET_VAR(time_zone = '+00:00') */ ", " FROM "));
    }

    /** A column's cell form. vtgate would convert text to its own character set. */
    public static String cell(Column column) {
        return switch (column.type().family()) {
            case TEXT, JSON -> "CAST(" + Selects.cell(column) + " AS BINARY)";
            default -> Selects.cell(column);
        };
    }

    /** Reads some expressions over all the rows of a table, shard after shard. */
    public void scan(Table table, List<String> expressions, Consumer<List<byte @Nullable []>> rows) {
        for (String shard : shards()) {
            String target = target(shard, options.tablets());
            Pages.ofTable(sql -> gateway.query(target, sql), table, filter(table), shard, expressions, rows);
        }
    }

    private final class Session implements Queries {
        private final String target;

        Session(String target) {
            this.target = target;
        }

        @Override
        public ServerVersion version() {
            if (version == null) {
                version = ServerVersion.parse(value("SELECT @@global.version"));
            }
            return version;
        }

        @Override
        public List<List<byte @Nullable []>> cells(String sql) {
            return Pages.ofQuery(page -> gateway.query(target, page), sql);
        }

        @Override
        public void close() {}
    }

    /** May be called from any thread. */
    @Override
    public void close() {
        gateway.close();
    }
}
