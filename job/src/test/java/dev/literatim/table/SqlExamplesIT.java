package dev.literatim.table;

import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.Rig;
import dev.literatim.Servers;
import dev.literatim.testbed.Commands;
import dev.literatim.testbed.Flavor;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.flink.table.api.TableEnvironment;
import org.junit.jupiter.api.Test;

/** Runs the examples in the docs. */
class SqlExamplesIT {
    private static List<String> statements(String page, Rig rig) {
        return Pattern.compile("(?s)```sql\\n(.*?)```")
                .matcher(Commands.read(Servers.PROJECT.resolve(page)))
                .results()
                .flatMap(block -> Stream.of(block.group(1).split(";\\n")))
                .map(statement -> statement
                        .strip()
                        .replace("mysql://user@host/shop", rig.sourceUrl)
                        .replace("db.shop.", "db." + rig.database + "."))
                .toList();
    }

    @Test
    void eachQueryGivesItsAnswer() {
        try (Rig rig = Rig.toJson(Flavor.MARIADB)) {
            rig.sql(
                    "CREATE TABLE orders (id INT PRIMARY KEY, size ENUM('s','m'), total DECIMAL(8,2)); CREATE TABLE line (o INT, n INT);"
                            + "INSERT INTO orders VALUES (1, 's', 1.5), (2, 'm', 2); INSERT INTO line VALUES (1, 3), (1, 4), (2, 5)");
            List<String> statements = statements("docs/flink-sql.md", rig);
            assertThat(statements).containsSequence(statements("README.md", rig));
            Deque<String> answers = new ArrayDeque<>(List.of("m,5 s,7", "3.50", "3", "read,2"));
            TableEnvironment flink = TableEnvironment.create(SqlJobs.settings());
            for (String statement : statements) {
                if (statement.startsWith("SELECT")) {
                    try (Answer answer = new Answer(flink, statement)) {
                        answer.await(answers.remove().split(" "));
                    }
                } else {
                    flink.executeSql(statement);
                }
            }
            assertThat(answers).isEmpty();
        }
    }
}
