package dev.literatim.sink.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ColumnUsersTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "select `s`.`t`.`N` AS `n` from `s`.`t`                              | true",
                "select `t`.`n` AS `n` from `s`.`t`                                  | true",
                "select 1 AS `1` from (`s`.`u` join `s`.`t` `x` on((`x`.`n` = 1)))   | true",
                "select `s`.`t`.`id` AS `n` from `s`.`t`                             | false",
                "select `s`.`u`.`n` AS `n` from (`s`.`u` join `s`.`t`)               | false",
                "select `other`.`t`.`n` AS `n` from (`other`.`t` join `s`.`t`)       | false"
            })
    void findsAColumnInAView(String definition, boolean named) {
        assertThat(ColumnUsers.viewNames(definition, "`s`", "`t`", "`n`")).isEqualTo(named);
    }

    @ParameterizedTest
    @CsvSource({"SET @a = new.N, true", "SET @a = `OLD` . `n`, true", "SET @a = NEW.name, false", "SET @n = 1, false"})
    void findsAColumnInATrigger(String body, boolean named) {
        assertThat(ColumnUsers.triggerNames(body, "`n`")).isEqualTo(named);
    }
}
