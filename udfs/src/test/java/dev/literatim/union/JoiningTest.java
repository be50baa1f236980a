package dev.literatim.union;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.literatim.catalog.StateJson;
import dev.literatim.ddl.Sample;
import dev.literatim.encode.Format;
import dev.literatim.encode.MySqlFormat;
import dev.literatim.mapping.ColumnPattern;
import dev.literatim.mapping.Mapping;
import dev.literatim.mapping.Merge;
import dev.literatim.mapping.Naming;
import dev.literatim.mapping.Shaping;
import dev.literatim.mapping.TablePattern;
import dev.literatim.schema.Column;
import dev.literatim.schema.Index;
import dev.literatim.schema.ShapedColumns;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class JoiningTest {
    private static final Format FORMAT = new MySqlFormat(true);
    private static final Naming MERGED = new Naming(List.of(), false, List.of(Merge.parse("d.*=all.t", "")), "{table}");
    private static final Shaping SOFT = new Shaping(List.of(TablePattern.parse("d.t", "")), List.of(), List.of());

    private final Map<String, Joining.Standing> standings = new HashMap<>();
    private Mapping mapping = mapping(MERGED, Shaping.NONE);
    private UnionTable union;

    private static Mapping mapping(Naming naming, Shaping shaping, String... leftOut) {
        return new Mapping(
                naming,
                Stream.of(leftOut).map(text -> ColumnPattern.parse(text, "d")).toList(),
                List.of(),
                List.of(),
                List.of(),
                List.of(),
                shaping);
    }

    private Optional<UnionTable> joined(Table source, Table before) {
        Contribution joining = Contribution.of("p", 1, source, mapping, FORMAT::choicesFor);
        return union == null
                ? Optional.of(UnionTable.of(joining))
                : Joining.join(
                        union.table().name(),
                        union,
                        joining,
                        before == null ? null : mapping.table(before),
                        new Joining.Context() {
                            @Override
                            public boolean holds(Table table, Column wide, Column narrow) {
                                return wide.type().base().width()
                                                >= narrow.type().base().width()
                                        && wide.type().length() >= narrow.type().length();
                            }

                            @Override
                            public String canonical(String column) {
                                return column.toLowerCase(Locale.ROOT);
                            }

                            @Override
                            public Joining.Standing standing(String shard, UnionTable.Member member) {
                                return standings.getOrDefault(shard, Joining.Standing.IN_STEP);
                            }
                        });
    }

    private static Table table(String name, String columns) {
        return Sample.MYSQL.table(columns).withName(new TableName("d", name));
    }

    private List<String> join(String name, String columns) {
        union = joined(table(name, columns), null).orElseThrow();
        return columns();
    }

    private List<String> columns() {
        return union.table().columns().stream()
                .filter(column -> !ShapedColumns.isAdded(column))
                .map(column -> column.name() + " " + column.type().declared())
                .toList();
    }

    @Test
    void shardsShareColumnsByNameInTheWidestType() {
        join("a", "id INT PRIMARY KEY, x VARCHAR(5), y BIGINT NOT NULL");
        assertThat(join("b", "Y INT, z DATE NOT NULL, id BIGINT PRIMARY KEY"))
                .containsExactly("id bigint", "x varchar(5)", "y bigint", "z date");
        assertThat(union.table().columns())
                .filteredOn(column -> !column.nullable())
                .containsExactlyInAnyOrderElementsOf(union.table().keyColumns());
        assertThat(join("a", "id INT PRIMARY KEY")).containsExactly("id bigint", "y bigint", "z date");
        assertThat(union.without("b").table().columns()).map(Column::name).containsExactly("id", "_shard");
    }

    @Test
    void aConflictWaitsForTheOtherShardsNewCopy() {
        join("a", "id INT PRIMARY KEY, x INT");
        join("b", "id INT PRIMARY KEY, x INT");
        assertThatThrownBy(() -> join("a", "id INT PRIMARY KEY, x DATE"))
                .hasMessageContaining("x as date, and the shard 'b' as int");
        standings.put("b", Joining.Standing.STALE);
        assertThat(join("a", "id INT PRIMARY KEY, x DATE")).containsExactly("id int", "x_kept_1 int", "x date");
        assertThat(join("b", "id INT PRIMARY KEY, x DATE")).containsExactly("id int", "x date");
    }

    @Test
    void aNewKeyTakesOnlyRowsThatAreCopiedAgain() {
        join("a", "id INT PRIMARY KEY, x INT");
        Table rekeyed = table("b", "id INT, x INT PRIMARY KEY");
        standings.put("a", Joining.Standing.LEFT);
        assertThatThrownBy(() -> joined(rekeyed, null))
                .hasMessageContaining("has the key (x int), and the shard 'a' has (id int)");
        standings.put("a", Joining.Standing.STALE);
        assertThat(joined(rekeyed, null)).isEmpty();
    }

    @Test
    void indexesOfOneNameOverOtherColumnsBothStay() {
        join("a", "id INT PRIMARY KEY, x INT, y INT, UNIQUE k (x)");
        join("b", "id INT PRIMARY KEY, y INT, x INT, KEY k (y), KEY other (x)");
        assertThat(union.table().indexes())
                .map(index -> index.kind() + " "
                        + union.table().columnsOf(index).get(0).name())
                .containsExactly("PRIMARY _shard", "PLAIN x", "PLAIN y");
        assertThat(union.table().indexes()).map(Index::name).doesNotHaveDuplicates();
    }

    @Test
    void keptRowsKeepTheirColumnsUntilTheUserHidesThem() {
        mapping = mapping(Naming.SAME, SOFT);
        join("t", "id INT PRIMARY KEY, x INT, y INT");
        assertThat(join("t", "id INT PRIMARY KEY, x DATE"))
                .containsExactly("id int", "x_kept_1 int", "y int", "x date");
        mapping = mapping(Naming.SAME, SOFT, "t.x");
        assertThat(join("t", "id INT PRIMARY KEY, x DATE")).containsExactly("id int", "y int");
    }

    @Test
    void aShardThatIsGoneHoldsOnToNoHiddenColumn() {
        Shaping soft = new Shaping(List.of(TablePattern.parse("d.*", "")), List.of(), List.of());
        mapping = mapping(MERGED, soft);
        join("a", "id INT PRIMARY KEY, mail TEXT");
        join("b", "id INT PRIMARY KEY, mail TEXT");
        standings.put("b", Joining.Standing.LEFT);
        mapping = mapping(MERGED, soft, "*.mail");
        assertThat(join("a", "id INT PRIMARY KEY, mail TEXT")).containsExactly("id int");
    }

    @Test
    void anAlterNeverRetiresAColumnWhoseValuesItKeeps() {
        mapping = mapping(Naming.SAME, SOFT);
        join("t", "id INT PRIMARY KEY, x MEDIUMTEXT");
        Table before = table("t", "id INT PRIMARY KEY, x TINYTEXT");
        union = joined(before, null).orElseThrow();
        assertThatThrownBy(() -> joined(table("t", "id INT PRIMARY KEY, x VARCHAR(300)"), before))
                .hasMessageContaining("recopy d.t");
    }

    @Test
    void columnsThatTradeNamesKeepTheirValues() {
        mapping = mapping(Naming.SAME, SOFT);
        Table before = table("t", "id INT PRIMARY KEY, x INT, y DATE, z INT");
        union = joined(before, null).orElseThrow();
        List<Column> was = before.columns();
        union = joined(
                        before.withColumns(List.of(
                                was.get(0), was.get(1).withName("y"), was.get(2).withName("z"))),
                        before)
                .orElseThrow();
        assertThat(columns()).containsExactly("id int", "y int", "z date", "z_kept_1 int");
        assertThat(StateJson.read(StateJson.writeText(union), UnionTable.class)).isEqualTo(union);
    }

    @Test
    void oldRowsKeepNoColumnThatOnlyTheirShardHides() {
        Shaping soft = new Shaping(List.of(TablePattern.parse("d.*", "")), List.of(), List.of());
        mapping = mapping(MERGED, soft);
        join("a", "id INT PRIMARY KEY, mail TEXT");
        join("b", "id INT PRIMARY KEY, mail TEXT");
        join("a", "id INT PRIMARY KEY");
        mapping = mapping(MERGED, soft, "a.mail", "c.mail");
        assertThat(join("c", "id INT PRIMARY KEY, mail TEXT")).contains("mail text");
        assertThatThrownBy(() -> join("a", "id INT PRIMARY KEY")).hasMessageContaining("the shard 'b' still shows it");
        mapping = mapping(MERGED, soft, "*.mail");
        assertThat(join("b", "id INT PRIMARY KEY, mail TEXT")).containsExactly("id int");
    }
}
