package dev.literatim.sink.sql;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TriggerCodeTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '~',
            value = {
                "SET NEW.made = NOW()                                                   | true",
                "BEGIN SET @a = 1, new.`made` := 2; END                                 | true",
                "BEGIN SELECT 1, 2 INTO a, NEW.n; RETURN NEW; END                       | true",
                "BEGIN IF NEW.n > 1 THEN NEW.n = 1; END IF; RETURN NEW; END             | true",
                "BEGIN IF NEW.n > 1 THEN RETURN NULL; END IF; RETURN NEW; END           | true",
                "BEGIN RETURN OLD; END                                                  | true",
                "CALL mend(NEW.n)                                                       | true",
                "SET NEW.mine = 1, NEW.n = 2                                            | true",
                "BEGIN NEW.mine := NEW.n; RETURN NEW; END                               | false",
                "INSERT INTO audit VALUES (NEW.id, NEW.n)                               | false",
                "INSERT audit SET id = NEW.id                                           | false",
                "BEGIN /* NEW.n := 1; */ IF NEW.n = 1 THEN PERFORM f(); END IF; RETURN NEW; END | false",
                "BEGIN INSERT INTO audit SELECT NEW.*; RETURN COALESCE(NEW, OLD); END   | false"
            })
    void tellsWhetherATriggerBeforeAnInsertAltersTheRow(String body, boolean alters) {
        assertThat(new TriggerCode(body).altersRow(Set.of(TargetTable.Event.INSERT), Set.of("mine")))
                .isEqualTo(alters);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '~',
            value = {
                "UPDATE Shop.T SET n = 1                                  | true",
                "UPDATE a JOIN `t` ON a.id = t.id SET t.n = 1             | true",
                "SET @a = '--'; DELETE FROM ONLY \"t\" WHERE id = 1       | true",
                "INSERT LOW_PRIORITY IGNORE t VALUES (1)                  | true",
                "WITH x AS (DELETE FROM t RETURNING *) SELECT 1           | true",
                "INSERT INTO audit SELECT 'UPDATE', n FROM t              | false",
                "INSERT INTO audit VALUES (1) ON DUPLICATE KEY UPDATE t = 1 | false",
                "UPDATE audit SET n = (SELECT COUNT(*) FROM t)            | false"
            })
    void findsTheTablesThatAreWritten(String body, boolean writes) {
        assertThat(new TriggerCode(body)
                        .written().stream().anyMatch(named -> named.table().equals("t")))
                .isEqualTo(writes);
    }
}
