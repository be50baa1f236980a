package dev.literatim.verify;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.ddl.Ddl;
import dev.literatim.schema.CharacterSets;
import dev.literatim.schema.Collation;
import dev.literatim.schema.ServerVersion;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DefinitionDifferencesTest {
    private static Table table(String body) {
        return Ddl.parseShown(
                ("CREATE TABLE t (" + body + ") ENGINE=InnoDB").getBytes(UTF_8),
                new TableName("d", "t"),
                ServerVersion.parse("8.4.0"),
                new Utf8Only(),
                false);
    }

    private static final class Utf8Only implements CharacterSets {
        @Override
        public Collation defaultCollation(String charset) {
            return Collation.named(charset + "_bin");
        }

        @Override
        public int maxBytes(String charset) {
            return 4;
        }

        @Override
        public String decode(String charset, byte[] bytes) {
            return new String(bytes, UTF_8);
        }

        @Override
        public byte[] encode(String charset, String text) {
            return text.getBytes(UTF_8);
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "a INT, b INT | b INT, a INT | the source has the columns [a, b], and the pipeline [b, a]",
                "a DECIMAL(9,3) | a DECIMAL(9,2) | a is decimal(9,3) in the source, and decimal(9,2) in the pipeline",
                "a INT UNSIGNED NOT NULL | a INT | a is int unsigned not null in the source, and int in the pipeline",
                "a TEXT COLLATE latin1_bin | a TEXT COLLATE utf8mb4_bin | a is text latin1_bin in the source, and text utf8mb4_bin in the pipeline",
                "a ENUM('x','y') | a ENUM('y','x') | a has other labels in the source",
                "a INT NOT NULL UNIQUE | a INT PRIMARY KEY | the source has the keys [unique [a]], and the pipeline [primary [a]]",
                "a INT, FOREIGN KEY (a) REFERENCES p (id) ON DELETE SET NULL | a INT | the source has the keys [foreign [a] on delete set null on update restrict], and the pipeline []"
            })
    void whatDecidesTheRowsIsNamed(String source, String ours, String words) {
        assertThat(DefinitionDifferences.between(table(source), table(ours))).containsExactly(words);
    }

    @Test
    void widthsDefaultsPlainIndexesAndGarbledLabelsMakeNoDifference() {
        assertThat(DefinitionDifferences.between(
                        table("a TINYINT(1) DEFAULT 1, b ENUM('x?') CHARSET utf8mb4, KEY (a)"),
                        table("a TINYINT, b ENUM('x😀') CHARSET utf8mb4")))
                .isEmpty();
    }
}
