package dev.literatim.encode;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.literatim.ddl.Sample;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PremadeColumnTest {
    private static PostgresFormat into(Table table, String type, String... overrides) {
        List<String> labels = type.startsWith("app.") ? List.of("s", "m") : null;
        return new PostgresFormat(
                        PostgresFormat.ZeroDates.REFUSE,
                        PostgresFormat.Nul.REFUSE,
                        Stream.of(overrides).map(TypeOverride::parse).toList())
                .into(List.of(new PremadeTable(
                        table.name(), true, List.of(PremadeColumn.of(table.column(0), type, labels, false)))));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            TINYINT(1)      | boolean                        | 1                          | 1
            TINYINT(1)      | boolean                        | 2                          |
            INT UNSIGNED    | integer                        | 2147483647                 | 2147483647
            INT UNSIGNED    | integer                        | 2147483648                 |
            INT             | numeric(3,0)                   | -999                       | -999
            INT             | numeric(3,0)                   | 1000                       |
            DECIMAL(9,3)    | numeric(5,2)                   | 999.990                    | 999.990
            DECIMAL(9,3)    | numeric(5,2)                   | 0.001                      |
            DECIMAL(9,3)    | numeric(2,2)                   | 0.000                      | 0.000
            DECIMAL(9,3)    | numeric(5,2)                   | 1000.000                   |
            DECIMAL(20)     | smallint                       | -32768                     | -32768
            DECIMAL(20)     | smallint                       | 32768                      |
            VARCHAR(9)      | character varying(2)           | 😀\\                       | 😀\\\\
            VARCHAR(9)      | character varying(2)           | 'ab '                      |
            VARCHAR(9)      | character(4)                   | ab                         | ab
            VARCHAR(9)      | character(4)                   | 'ab '                      |
            VARBINARY(9)    | character varying(4)           | café                       | café
            DATETIME(6)     | timestamp(3) with time zone    | 2024-01-01 00:00:00.120000 | 2024-01-01 00:00:00.120000
            DATETIME(6)     | timestamp(3) with time zone    | 2024-01-01 00:00:00.000100 |
            TIMESTAMP(1)    | timestamp(0) without time zone | 2024-01-01 00:00:10.0      | 2024-01-01 00:00:10.0
            TIMESTAMP(1)    | timestamp(0) without time zone | 2024-01-01 00:00:10.5      |
            TIME(2)         | time(1) without time zone      | 10:00:00.05                |
            ENUM('s','l')   | app.size                       | 1                          | s
            ENUM('s','l')   | app.size                       | 2                          |
            VARCHAR(9)      | app.size                       | M                          |
            CHAR(32)        | uuid                           | nonsense                   |
            """)
    void aValueConvertsExactlyOrIsRefused(String source, String type, String value, String field) {
        Table table = Sample.MYSQL.table("v " + source);
        PostgresFormat format = into(table, type);
        CellEncoder encoder = format.cellEncoder(table.name(), table.column(0), charset -> null);

        assertThat(format.fits(table.name(), table.column(0), type)).isTrue();
        if (field == null) {
            assertThatThrownBy(() -> encoder.encode(value.getBytes(UTF_8)))
                    .isInstanceOfSatisfying(
                            Unfit.class, unfit -> assertThat(unfit.remedy()).contains("the target's column"));
        } else {
            assertThat(encoder.encode(value.getBytes(UTF_8))).asString(UTF_8).isEqualTo(field);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            BIGINT       | interval
            BINARY(14)   | timestamp with time zone
            VARCHAR(9)   | integer
            DOUBLE       | real
            DECIMAL(9,2) | integer
            DATETIME     | date
            """)
    void nothingIsGuessed(String source, String type) {
        Table table = Sample.MYSQL.table("v " + source);

        assertThat(into(table, type).fits(table.name(), table.column(0), type)).isFalse();
    }

    @Test
    void aRuleForASourceTypeAppliesOnlyWhereTheColumnHasItsType() {
        Table table = Sample.MYSQL.table("v BINARY(14)");
        String rule = "binary(14)=timestamptz from 14 digits";

        assertThat(into(table, "timestamp with time zone", rule).sqlType(table.name(), table.column(0)))
                .isEqualTo("timestamptz");
        assertThat(into(table, "text", rule).sqlType(table.name(), table.column(0)))
                .isEqualTo("text");
        assertThat(into(table, "text")
                        .cellEncoder(table.name(), table.column(0), charset -> null)
                        .encode(Arrays.copyOf(new byte[] {'a'}, 14)))
                .asString()
                .isEqualTo("a");
    }

    @Test
    void aNarrowerTypeLastsUntilTheSourceChangesItsColumnAndAConversionBeyond() {
        Table widened = Sample.MYSQL.table("v BIGINT");

        assertThat(into(Sample.MYSQL.table("v INT UNSIGNED"), "integer").sqlType(widened.name(), widened.column(0)))
                .isEqualTo("bigint");
        assertThat(into(Sample.MYSQL.table("v TINYINT(1)"), "boolean").sqlType(widened.name(), widened.column(0)))
                .isEqualTo("boolean");
    }

    @Test
    void aRefusalQuotesTheOptionAsItWasTyped() {
        Table table = Sample.MYSQL.table("v INT");
        PostgresFormat format = new PostgresFormat(
                PostgresFormat.ZeroDates.REFUSE, PostgresFormat.Nul.REFUSE, List.of(TypeOverride.parse("INT = UUID")));

        assertThatThrownBy(() -> format.sqlType(table.name(), table.column(0)))
                .hasMessageContaining("--type 'INT = UUID'");
    }

    @ParameterizedTest
    @ValueSource(strings = {"datetime", "datetime(6)", "d.t.seen", "d.t.SEEN"})
    void aZoneAppliesHoweverItsColumnIsNamed(String subject) {
        Table table = Sample.MYSQL.table("Seen DATETIME(6)");
        PostgresFormat format = into(table, "timestamp with time zone", subject + "=timestamptz in Europe/Paris");
        assertThat(format.cellEncoder(table.name(), table.column(0), charset -> null)
                        .encode("2020-06-01 12:00:00.000000".getBytes(UTF_8)))
                .asString(UTF_8)
                .isEqualTo("2020-06-01 10:00:00.000000");
        assertThat(format.idleRules(() -> List.of(table))).isEmpty();
    }

    @Test
    void aRenameCannotTakeAColumnFromUnderItsZone() {
        Table before = Sample.MYSQL.table("v DATETIME");
        Table after = Sample.MYSQL.table("w DATETIME");
        TableName ghost = new TableName("d", "_t_gho");
        String rule = "d.t.v=timestamptz in Europe/Paris";
        PostgresFormat format = into(before, "timestamp with time zone", rule);
        assertThatThrownBy(() -> format.requireSameMeaning(before, after)).hasMessageContaining("to d.t.w");
        assertThatThrownBy(() -> format.requireSameMeaning(before.withName(ghost), after.withName(ghost)))
                .hasMessageContaining(rule);
        assertThatThrownBy(() -> format.requireSameMeaning(before, before.withName(new TableName("d", "u"))))
                .hasMessageContaining("to d.u.v");
        format.requireSameMeaning(before, before.withName(new TableName("d", "_t_del")));
        format.requireSameMeaning(before, Sample.MYSQL.table("w TIMESTAMP"));
        into(before, "timestamp with time zone", rule, rule.replace(".v", ".w")).requireSameMeaning(before, after);
    }
}
