package dev.literatim.mapping;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.literatim.catalog.StateJson;
import dev.literatim.ddl.Sample;
import dev.literatim.schema.TableName;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ShapingTest {
    private static Mapping mapping(String merge, String shardName, Shaping shaping) {
        return new Mapping(
                new Naming(List.of(), false, List.of(Merge.parse(merge, "d")), shardName),
                List.of(),
                List.of(),
                List.of(),
                List.of(),
                List.of(),
                shaping);
    }

    private static Shaping history(String pattern) {
        return new Shaping(List.of(), List.of(TablePattern.parse(pattern, "d")), List.of());
    }

    @ParameterizedTest
    @ValueSource(strings = {"s*.t", "s*.t=t", "s*.t=a.b.c", "s*.t=*.t", "s*.t=a.t*", "s*.t=a.?", "a.b.c=a.t", "=a.t"})
    void refusesAMergeThatNamesNoOneTable(String rule) {
        assertThatThrownBy(() -> Merge.parse(rule, "d")).isInstanceOf(IllegalArgumentException.class);
    }

    @Test
    void aShardsNameStaysText() {
        Naming naming = mapping("*.*=all.*", "eu/{db}/{table}", Shaping.NONE).naming();
        TableName odd = new TableName("{table}", "$1\\");
        assertThat(naming.shard(odd)).isEqualTo("eu/{table}/$1\\");
        assertThat(naming.table(odd)).isEqualTo(new TableName("all", odd.table()));
        assertThatThrownBy(() -> Merge.shardName("{database}")).hasMessageContaining("{db}");
    }

    @Test
    void namesOfFormat1AreReadWithoutMerges() {
        assertThat(StateJson.read("{\"renames\":[],\"lowerCase\":false}", Naming.class))
                .isEqualTo(Naming.SAME);
    }

    @Test
    void refusesATableUnderTheNameOfAMergedOneOrOfAHistory() {
        TakenNames names = new TakenNames(mapping("t_?=d.t", Merge.USUAL_SHARD_NAME, history("t_?")));
        Stream.of("t_1", "t_2").forEach(table -> names.take(new TableName("d", table), other -> true));
        for (String table : List.of("t", "t_history", "t_history_gaps")) {
            assertThatThrownBy(() -> names.take(new TableName("d", table), other -> true))
                    .hasMessageContaining("would both be d." + table + " ");
        }
    }

    @Test
    void refusesATableThatARuleCannotShape() {
        Mapping mapping = mapping("t=d.all", Merge.USUAL_SHARD_NAME, history("t"));
        assertThatThrownBy(() -> mapping.table(Sample.MYSQL.table("a INT")))
                .hasMessageContainingAll("has no key", "--history");
        for (String name : List.of("_SHARD", "_valid_to")) {
            assertThatThrownBy(() -> mapping.table(Sample.MYSQL.table(name + " INT PRIMARY KEY")))
                    .hasMessageContaining("two columns called");
        }
    }

    @Test
    void noWildcardKeepsTheHistoryOfAGhost() {
        TableName ghost = new TableName("d", "_t_gho");
        assertThat(history("*").hasHistory(ghost)).isFalse();
        assertThat(history("_t_gho").hasHistory(ghost)).isTrue();
    }

    @Test
    void aConstantIsNotTakenForAMaskOrAHistory() {
        Shaping shaping =
                new Shaping(List.of(), List.of(), List.of(AddedColumn.parse("t.c=constant:,1=out;history", "d")));
        String choices = shaping.choicesFor(new TableName("d", "t"));
        assertThat(Mapping.hidesAny(choices)).isFalse();
        assertThat(Shaping.hadHistory(choices)).isFalse();
    }
}
