package dev.literatim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.testbed.Flavor;
import dev.literatim.testbed.Sql;
import java.util.List;

class CharacterSetsIT {
    /** The comparison reads the source through its own CONVERT, so that is what each character is held to. */
    @EachSource
    @OnlyInFull("MARIADB")
    void everyCharacterOfEverySetArrivesAsTheServerConvertsIt(Flavor flavor) {
        try (Rig rig = Rig.of(flavor, Flavor.POSTGRES)) {
            List<String> charsets = rig.source.rows("SHOW CHARACTER SET").stream()
                    .map(row -> row.get(0))
                    .filter(name -> !name.equals("binary"))
                    .toList();
            assertThat(charsets).hasSizeGreaterThan(35);
            rig.sql("CREATE TABLE points (n INT PRIMARY KEY, c CHAR(1) CHARACTER SET utf32 NOT NULL);"
                    + " INSERT INTO points SELECT n, CHAR(IF(n > 65535, (n - 65520) * 4096, n) USING utf32) FROM "
                    + Sql.numbers(65_790) + " WHERE n NOT BETWEEN 0xD800 AND 0xDFFF");
            for (String charset : charsets) {
                rig.sql(
                        ("SET sql_mode = '', group_concat_max_len = 100000; CREATE TABLE in_# (block INT, text TEXT CHARACTER SET #);"
                                        + " INSERT INTO in_# SELECT n DIV 1000, GROUP_CONCAT(CONVERT(c USING #) SEPARATOR '') FROM points GROUP BY 1;"
                                        // Several byte sequences may stand for one character, and no conversion makes
                                        // the rarer ones.
                                        + " INSERT INTO in_# SELECT -1, GROUP_CONCAT(CONVERT(CHAR(n) USING #) SEPARATOR '') FROM points WHERE '#' NOT LIKE 'utf%' AND '#' <> 'ucs2' AND n < 65536 AND n & 255 > 0"
                                        + " AND LENGTH(CONVERT(CONVERT(CHAR(n) USING #) USING utf32)) = 4 AND LENGTH(CONVERT(CHAR(n) USING #)) = LENGTH(CHAR(n)) AND HEX(CONVERT(CONVERT(CHAR(n) USING #) USING utf32)) NOT IN ('0000003F', '00000000') GROUP BY n DIV 1000")
                                .replace("#", charset));
            }
            rig.sql("DROP TABLE points");
            rig.catchUpAndCompare();
            charsets.forEach(charset -> rig.sql("INSERT INTO in_# SELECT * FROM in_#".replace("#", charset)));
            rig.catchUpAndCompare();
        }
    }
}
