package dev.literatim.source.vitess;

import static java.util.Objects.requireNonNull;

import dev.literatim.catalog.TableFilter;
import dev.literatim.follow.SchemaLookup;
import dev.literatim.query.Queries;
import dev.literatim.query.ServerCollator;
import dev.literatim.query.ShownTables;
import dev.literatim.query.SourceSql;
import dev.literatim.query.VirtualColumns;
import dev.literatim.schema.Collation;
import dev.literatim.schema.Column;
import dev.literatim.schema.ColumnType;
import dev.literatim.schema.ForeignKey;
import dev.literatim.schema.Index;
import dev.literatim.schema.KeyOrder;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads definitions from the shards, and refuses the tables that a VStream cannot keep exact. A FIELD event says which
 * columns a row has, but not their character sets, the key's order or the indexes.
 */
final class VitessTables implements SchemaLookup.Source {
    private static final Logger LOG = LoggerFactory.getLogger(VitessTables.class);
    private static final Duration BETWEEN_TRIES = Duration.ofSeconds(10);

    private final Keyspace keyspace;
    private final boolean literalLabels;

    private final List<TableName> postponed = new ArrayList<>();
    private long retryAt = System.nanoTime();

    public VitessTables(Keyspace keyspace, boolean literalLabels) {
        this.keyspace = keyspace;
        this.literalLabels = literalLabels;
    }

    /** False for a while after a lookup had to postpone a table. */
    boolean mayRetry() {
        return System.nanoTime() - retryAt >= 0;
    }

    @Override
    public SchemaLookup lookup(Set<TableName> names, @Nullable TableFilter everythingIn, Predicate<TableName> known) {
        List<String> shards = keyspace.shards();
        Map<TableName, SchemaLookup.Finding> findings = new LinkedHashMap<>();
        Set<TableName> wanted = new LinkedHashSet<>(names);
        if (everythingIn != null) {
            postponed.clear();
            keyspace.tables().stream().filter(known.negate()).forEach(wanted::add);
            keyspace.neverLogged()
                    .forEach(name -> LOG.warn(
                            "{} is left out, since Vitess sends no changes of a table named _*_old. Rename it to have it copied.",
                            name));
        }
        for (TableName name : wanted) {
            try {
                findings.put(
                        name,
                        read(name, shards)
                                .<SchemaLookup.Finding>map(SchemaLookup.Found::new)
                                .orElse(new SchemaLookup.Missing()));
            } catch (Disagreement | VitessErrors.Unrouted unready) {
                if (!names.contains(name)) {
                    if (unready instanceof VitessErrors.Unrouted) {
                        throw unready;
                    }
                    postponed.add(name);
                }
                LOG.warn("{} The table waits for its copy until then.", unready.getMessage());
                retryAt = System.nanoTime() + BETWEEN_TRIES.toNanos();
            } catch (Refusal refusal) {
                throw refusal.about(name);
            }
        }
        return new SchemaLookup(
                keyspace.logged().toPosition(),
                findings,
                everythingIn == null
                        ? null
                        : Map.of(
                                keyspace.name(),
                                Collation.named(
                                        keyspace.primary(shards.get(0))
                                                .value(
                                                        "SELECT default_collation_name FROM information_schema.schemata WHERE schema_name = DATABASE()"))));
    }

    /** Hands over the tables that a listing has found and could not yet define. */
    void drainPostponed(Consumer<TableName> tables) {
        postponed.forEach(tables);
        postponed.clear();
    }

    /** Whether some shard now gives the table other columns. */
    boolean hasChanged(Table known) {
        Function<Table, List<Map.Entry<String, ColumnType>>> columns =
                table -> ShardColumn.without(table.columns()).stream()
                        .map(column -> Map.entry(column.name(), column.type()))
                        .toList();
        return keyspace.shards().stream()
                .anyMatch(shard -> !shown(keyspace.primary(shard), known.name())
                        .map(columns)
                        .equals(Optional.of(columns.apply(known))));
    }

    /** How a shard sorts the table's rows. Its collations need not be those of the first. */
    KeyOrder keyOrder(String shard, Table table) {
        List<String> shards = keyspace.shards();
        List<Column> key = ShardColumn.without(table.keyColumns());
        Function<List<Column>, List<List<Object>>> forms = columns -> columns.stream()
                .map(column -> List.<Object>of(
                        column.name(), column.type().base(), column.type().charset()))
                .toList();
        Optional<Table> own = shards.size() > 1 && shards.contains(shard)
                ? shown(keyspace.primary(shard), table.name())
                : Optional.empty();
        return new KeyOrder(
                own.map(Table::keyColumns)
                        .filter(columns -> forms.apply(columns).equals(forms.apply(key)))
                        .orElse(key),
                new ServerCollator(keyspace::anyShard, () -> {}));
    }

    /** The table's definition on the first shard. Refused if another holds its rows differently. */
    public Optional<Table> read(TableName name) {
        return read(name, keyspace.shards());
    }

    private Optional<Table> read(TableName name, List<String> shards) {
        Optional<Table> first = shown(keyspace.primary(shards.get(0)), name);
        for (String shard : shards.subList(1, shards.size())) {
            if (!shown(keyspace.primary(shard), name).map(VitessTables::shape).equals(first.map(VitessTables::shape))) {
                throw new Disagreement(
                        "The shards disagree on the definition of %s: compare %s and %s.%nGive it the same columns and key in all, or leave it out with --exclude."
                                .formatted(name, shards.get(0), shard));
            }
        }
        return first.map(table -> adapted(table, shards.size()));
    }

    /** What decides how rows are read and stored. Shards of different ages often differ in defaults and collations. */
    private static List<Object> shape(Table table) {
        return List.of(
                table.keyColumns().stream().map(Column::name).toList(),
                table.columns().stream()
                        .map(column -> List.<Object>of(
                                column.name(),
                                column.nullable(),
                                ShardTable.shape(column.type()),
                                column.type().charset()))
                        .toList());
    }

    private Optional<Table> shown(Queries shard, TableName name) {
        if (!keyspace.includes(name) || !has(shard, name)) {
            return Optional.empty();
        }
        byte[] shown;
        try {
            shown = requireNonNull(shard.cells("SHOW CREATE TABLE " + SourceSql.name(name.table()))
                    .get(0)
                    .get(1));
        } catch (Refusal failure) {
            if (has(shard, name)) {
                throw failure;
            }
            return Optional.empty();
        }
        Table table = ShownTables.parse(shown, name, shard.version(), keyspace.charsets(), false);
        ShownTables.requireFollowed(table);
        VirtualColumns.requireSteady(table, shown, keyspace.mapping(), column -> true);
        return Optional.of(table);
    }

    private static boolean has(Queries shard, TableName name) {
        return !shard.rows(
                        "SELECT 1 FROM information_schema.tables WHERE table_schema = DATABASE() AND table_type = 'BASE TABLE' AND table_name = "
                                + SourceSql.text(name.table()))
                .isEmpty();
    }

    /** Only the primary key stays unique: shards do not know of each other, and a copy's rows are of different ages. */
    private Table adapted(Table table, int shards) {
        requireFit(table, shards);
        Table plain = new Table(
                table.name(),
                table.columns(),
                table.indexes().stream()
                        .map(index -> index.kind() == Index.Kind.UNIQUE
                                ? new Index(index.name(), Index.Kind.PLAIN, index.parts(), false, index.implicit())
                                : index)
                        .toList(),
                table.foreignKeys().stream()
                        .map(key -> new ForeignKey(
                                key.name(),
                                key.columns(),
                                key.parent(),
                                key.parentColumns(),
                                ForeignKey.Action.RESTRICT,
                                ForeignKey.Action.RESTRICT))
                        .toList(),
                table.collation(),
                table.engine(),
                null);
        return keyspace.options().keys() == VitessSource.ShardKeys.ADD_SHARD ? ShardColumn.addedTo(plain) : plain;
    }

    /** For a definition that the log has given, which need not be the table's present one. */
    boolean isFit(Table table, int shards) {
        try {
            requireFit(table, shards);
        } catch (Refusal unfit) {
            return false;
        }
        return shards == 1 || table.indexes().stream().noneMatch(index -> index.kind() == Index.Kind.UNIQUE);
    }

    private void requireFit(Table table, int shards) {
        if (table.rowKey().filter(key -> key.kind() == Index.Kind.PRIMARY).isEmpty()) {
            throw new Refusal(
                    table.name()
                            + " has no primary key, so its copy could not be resumed.\nGive it one, or leave it out with --exclude.");
        }
        if (!Set.of("innodb", "rocksdb").contains(table.engine())) {
            throw new Refusal(
                    table.name() + " has the engine " + table.engine()
                            + ", which has no transactions, and VStream sends its changes without a position.\nMake it an InnoDB table, or leave it out with --exclude.");
        }
        for (Column column : table.columns()) {
            if (ExactFloats.rounded(column) && table.keyColumns().contains(column)) {
                throw new Refusal(
                        table.name() + "." + column.name()
                                + " is in the primary key, and VStream rounds such numbers, so its rows cannot be read again exactly.\nMake it a plain DOUBLE, or leave the table out with --exclude.");
            }
            if (!literalLabels
                    && column.type().members().stream().anyMatch(label -> label.contains("?"))
                    && (column.type().charset().equals("binary")
                            || keyspace.charsets().maxBytes(column.type().charset()) == 4)) {
                throw new Refusal(
                        table.name() + "." + column.name()
                                + " has a label with a ?, which may stand for a four-byte character that Vitess cannot show.\nIf it is a real question mark, pass --literal-labels. Otherwise leave the table out with --exclude.");
            }
        }
        FullSets.require(table, keyspace, () -> FullSets.labelsInLog(keyspace));
        if (table.foreignKeys().stream().anyMatch(ForeignKey::cascades)
                && keyspace.own().rows("SHOW VSCHEMA KEYSPACES").stream()
                        .noneMatch(row -> row.get(0).equals(keyspace.name()) && row.contains("managed"))) {
            throw new Refusal(
                    "A foreign key cascades into " + table.name()
                            + ", and VStream shows such changes only if Vitess makes them itself.\nSet foreignKeyMode to managed in the VSchema, or leave the table out with --exclude.");
        }
        if (shards > 1 && keyspace.options().keys() == VitessSource.ShardKeys.CHECK && !keyDecidesShard(table)) {
            throw new Refusal(
                    "Two shards could hold the same primary key of " + table.name()
                            + ", since its primary vindex is not within that key.\nPass --shard-keys add-shard to make the shard a part of every key, or --shard-keys unique if your keys come from a sequence. Or leave the table out with --exclude.");
        }
    }

    private boolean keyDecidesShard(Table table) {
        List<List<String>> vindexes = keyspace.own().rows("SHOW VSCHEMA VINDEXES ON " + SourceSql.name(table.name()));
        return !vindexes.isEmpty()
                && Stream.of(vindexes.get(0).get(0).split(",", -1))
                        .allMatch(name -> table.findColumn(name.strip())
                                .filter(table.keyColumns()::contains)
                                .isPresent());
    }

    private static final class Disagreement extends Refusal {
        private static final long serialVersionUID = 1;

        Disagreement(String message) {
            super(message);
        }
    }
}
