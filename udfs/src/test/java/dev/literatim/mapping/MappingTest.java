package dev.literatim.mapping;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.literatim.ddl.Sample;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MappingTest {
    private static Naming naming(boolean lowerCase, String... renames) {
        return new Naming(Stream.of(renames).map(Naming.Rename::parse).toList(), lowerCase);
    }

    /** A rule with = is a mask, and any other leaves columns out. */
    private static Mapping hiding(String rule) {
        return new Mapping(
                Naming.SAME,
                rule.contains("=") ? List.of() : List.of(ColumnPattern.parse(rule, "d")),
                rule.contains("=") ? List.of(Mask.parse(rule, "d", "key")) : List.of(),
                List.of(),
                List.of(),
                List.of());
    }

    @Test
    void aGivenNameKeepsItsCaseAndTheRestAreFolded() {
        Naming naming = naming(
                true, "Shop=Store", "Shop.Users=People", "Shop.Log=Audit.Log", "Shop.Users.email=Mail", "Shop.a\\.b=c");

        assertThat(Stream.of("Users", "Log", "Orders", "a.b")
                        .map(table -> naming.table(new TableName("Shop", table)).toString()))
                .containsExactly("Store.People", "Audit.Log", "Store.orders", "Store.c");
        assertThat(Stream.of("EMAIL", "Nick").map(column -> naming.column(new TableName("Shop", "Users"), column)))
                .containsExactly("Mail", "nick");
    }

    @ParameterizedTest
    @ValueSource(strings = {"shop", "shop=", "=store", "shop=a.b", "a.b.c=d.e", "a.b.c.d=e", "a..b=c"})
    void aRenameOfNoKnownFormIsRefused(String text) {
        assertThatThrownBy(() -> Naming.Rename.parse(text)).hasMessageContaining("DB.TABLE=NAME");
    }

    @Test
    void twoColumnsCannotShareAName() {
        Mapping mapping = new Mapping(naming(false, "d.t.a=B"), List.of(), List.of(), List.of(), List.of(), List.of());

        assertThatThrownBy(() -> mapping.table(Sample.MYSQL.table("a INT, b INT")))
                .hasMessageContaining("Two columns");
    }

    @Test
    void aHashIsHmacSha256AndItsDescriptionHidesTheKey() {
        Mask mask = Mask.parse("t.v=hash", "d", "key");

        assertThat(mask.replacer().encode("The quick brown fox jumps over the lazy dog".getBytes(UTF_8)))
                .asString(UTF_8)
                .isEqualTo("f7bc83f430538424b13298e6aa6fb143ef4d59a14946175997479dbc2d1a3cd8");
        assertThat(mask.toString())
                .doesNotContain("key")
                .isNotEqualTo(Mask.parse("t.v=hash", "d", "other").toString());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            t.id            | cannot be left out or made constant
            t.id=constant:x | cannot be left out or made constant
            t.*             | without a column
            t.doc=hash      | no one spelling
            t.parent=hash   | cascades by the values
            p.id=hash       | cascades by the values
            """)
    void aRuleThatWouldBreakTheCopyIsRefused(String rule, String words) {
        Table table = Sample.MYSQL.table(
                "id INT PRIMARY KEY, doc JSON, parent INT, FOREIGN KEY (parent) REFERENCES p (id) ON DELETE CASCADE");

        assertThatThrownBy(() -> hiding(rule).table(table))
                .isInstanceOf(Refusal.class)
                .hasMessageContaining(words);
    }

    @ParameterizedTest
    @CsvSource({
        "t.v=hash, PRIMARY UNIQUE PLAIN",
        "t.v=constant:x, PRIMARY",
        "t.V, PRIMARY",
        "t.other, PRIMARY UNIQUE UNIQUE"
    })
    void anIndexStaysOnlyWhileItsValuesAreToldApart(String rule, String kinds) {
        Table table = Sample.MYSQL.table("id INT PRIMARY KEY, v VARCHAR(20), UNIQUE whole (v), UNIQUE part (v(3))");

        assertThat(hiding(rule).table(table).indexes().stream()
                        .map(index -> index.kind().name())
                        .collect(joining(" ")))
                .isEqualTo(kinds);
    }

    @Test
    void aRenameCannotTakeAColumnFromUnderItsEncoding() {
        Table before = Sample.MYSQL.table("v VARCHAR(9) CHARSET latin1");
        Table after = Sample.MYSQL.table("w VARCHAR(9) CHARSET latin1");
        Function<String, Mapping> recoding = rule -> new Mapping(
                Naming.SAME, List.of(), List.of(), List.of(), List.of(), List.of(Encoding.parse(rule, "d")));
        assertThatThrownBy(() -> recoding.apply("t.v=utf8").requireStillHidden(before, after))
                .hasMessageContaining("Add --encoding d.t.w=utf8");
        assertThatThrownBy(() ->
                        recoding.apply("t.v=utf8").requireStillHidden(before, before.withName(new TableName("d", "u"))))
                .hasMessageContaining("Add --encoding d.u.v=utf8");
        recoding.apply("t.*=utf8").requireStillHidden(before, after);
        recoding.apply("t.v=utf8").requireStillHidden(before, before.withName(new TableName("d", "_t_del")));
        recoding.apply("t.v=utf8").requireStillHidden(before, Sample.MYSQL.table("w VARCHAR(9) CHARSET utf8mb4"));
    }
}
