package dev.literatim.events;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.ddl.Sample;
import dev.literatim.encode.JsonCells;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What places a key must never change, since stored topics have their rows there. */
class MessageKeysTest {
    private static String placement(String key) {
        return new String(MessageKeys.placement(key.getBytes(UTF_8)), UTF_8);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            k INT PRIMARY KEY|{"k":100}|100
            k BIGINT UNSIGNED PRIMARY KEY|{"k":"ZA=="}|100
            k DECIMAL(9,2) PRIMARY KEY|{"k":"JxA="}|100
            k DECIMAL(9,3) PRIMARY KEY|{"k":"ZA=="}|0.1
            k DECIMAL(9,3) PRIMARY KEY|{"k":"not base64"}|not base64
            k TIMESTAMP(3) PRIMARY KEY|{"k":"2024-01-01T00:00:00.500Z"}|2024-01-01T00:00:00.5Z
            k DATETIME(6) PRIMARY KEY|{"k":1704067200500000}|2024-01-01T00:00:00.5Z
            k DATETIME PRIMARY KEY|{"k":1704067200000000}|2024-01-01T00:00:00Z
            k DATE PRIMARY KEY|{"k":19723}|2024-01-01T00:00:00Z
            k FLOAT PRIMARY KEY|{"k":0.1}|0.100000001490116119384765625
            k DOUBLE PRIMARY KEY|{"k":0.10000000149011612}|0.100000001490116119384765625
            k DOUBLE PRIMARY KEY|{"k":1e2}|100
            k BIT(1) PRIMARY KEY|{"k":true}|1
            k BIT(16) PRIMARY KEY|{"k":"ZAA="}|100
            a INT, b CHAR, PRIMARY KEY (a, b)|{"a":1,"b":"x"}|1,x
            a INT, b CHAR, PRIMARY KEY (b, a)|{"b":"x","a":1}|1,x
            """)
    void aKeyWithASchemaIsPlacedByItsValues(String columns, String payload, String values) {
        String schema = ConnectEvents.keySchema(
                Sample.MYSQL.table(columns), new ConnectTypes(new JsonCells(JsonCells.LargeNumbers.NUMBER), false));

        assertThat(placement(ConnectSchemas.message(schema, payload))).isEqualTo(values);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "{}", "{\"id\":1.50}", "{\"schema\":\"a\",\"payload\":1}"})
    void anyOtherIsPlacedByItsBytes(String key) {
        assertThat(placement(key)).isEqualTo(key);
    }
}
