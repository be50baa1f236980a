package dev.literatim.sink.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import org.junit.jupiter.api.Test;

class ShowCreateTableTest {
    @Test
    void wordsInsideNamesAndStringsStayText() {
        ShowCreateTable shown = ShowCreateTable.parse("""
                CREATE TABLE `t` (
                  `a``
                ) DEFAULT 1` int NOT NULL,
                  `e` enum('x'' COMMENT y','\\\\') DEFAULT NULL COMMENT 'it''s `e`',
                  `j` longtext DEFAULT NULL CHECK (json_valid(`j`)),
                  PRIMARY KEY (`e`),
                  UNIQUE KEY `k` (`j`(4),`e`) COMMENT 'not `this`',
                  CONSTRAINT `c` CHECK ((`e` <> 'x'))
                ) ENGINE=InnoDB AUTO_INCREMENT=7 COMMENT='literatim 0f8fad5b-d9cb-469f-a165-70867728950e'""");
        assertThat(shown.columns())
                .containsExactly(
                        entry("`a``\n) DEFAULT 1`", ""), entry("`e`", " COMMENT 'it''s `e`'"), entry("`j`", ""));
        assertThat(shown.columnsOf(ShowCreateTable.PRIMARY)).containsExactly("`e`");
        assertThat(shown.columnsOf("`k`")).containsExactly("`j`", "`e`");
        assertThat(shown.checks()).containsExactly(entry("`c`", " CHECK ((`e` <> 'x'))"));
        assertThat(shown.options()).isEqualTo(" ENGINE=InnoDB");
    }

    @Test
    void thePresentTimeTakesItsColumnsDigits() {
        assertThat(ShowCreateTable.withScale(
                        " DEFAULT current_timestamp() ON UPDATE CURRENT_TIMESTAMP COMMENT ' DEFAULT CURRENT_TIMESTAMP'",
                        3))
                .isEqualTo(
                        " DEFAULT CURRENT_TIMESTAMP(3) ON UPDATE CURRENT_TIMESTAMP(3) COMMENT ' DEFAULT CURRENT_TIMESTAMP'");
    }
}
