package dev.literatim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.testbed.Flavor;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Two tables of one schema have keys of one name, as they do in MariaDB 12.1. Here that comes from two databases. */
@Tag(Matrix.FULL)
class ForeignKeyNamesIT {
    @ParameterizedTest
    @CsvSource({"MYSQL84", "MARIADB", "POSTGRES"})
    void theCutOverMakesBothKeys(Flavor target) {
        try (Rig rig = Rig.of(Flavor.MARIADB, target)) {
            String child =
                    " (id INT PRIMARY KEY, p INT, CONSTRAINT `1` FOREIGN KEY (p) REFERENCES @DB@.p (id) ON DELETE CASCADE);";
            rig.sql("CREATE TABLE p (id INT PRIMARY KEY); CREATE TABLE a" + child
                    + " CREATE DATABASE @DB@x; CREATE TABLE @DB@x.b" + child
                    + " INSERT INTO p VALUES (1); INSERT INTO a VALUES (1, 1); INSERT INTO @DB@x.b VALUES (1, 1)");
            String[] options = {"--include=@DB@.*,@DB@x.*", "--rename=@DB@x=@DB@"};
            rig.catchUp(options);

            rig.command("cutover", "--writes-stopped", List.of(options)).expect(0);

            rig.inTarget("DELETE FROM @DB@.p");
            assertThat(rig.copy("SELECT id FROM @DB@.a UNION ALL SELECT id FROM @DB@.b"))
                    .isEmpty();
        }
    }
}
