package dev.literatim.filter;

import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.Rig;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A pipeline's conditions, each under the pattern for its tables. */
public record Filters(Map<String, String> conditions) {
    public String[] options(String... others) {
        return Stream.concat(
                        conditions.entrySet().stream()
                                .flatMap(rule -> Stream.of("--where", rule.getKey() + "=" + rule.getValue())),
                        Stream.of(others))
                .toArray(String[]::new);
    }

    /** Has the source delete the rows that do not pass, unseen by the pipeline, so that the target must equal it. */
    public void prune(Rig rig) {
        for (List<String> table : rig.source.rows(rig.named("SHOW TABLES FROM @DB@"))) {
            conditions.forEach((pattern, condition) -> {
                if (table.get(0).matches(pattern.replace("*", ".*"))) {
                    rig.sql("SET sql_log_bin = 0, foreign_key_checks = 0; DELETE FROM %s WHERE (%s) IS NOT TRUE"
                            .formatted(table.get(0), condition));
                }
            });
        }
    }

    /** Catches up without a new copy, and leaves the source pruned. */
    public void assertFollowed(Rig rig, String... others) {
        assertThat(rig.catchUp(options(others))).doesNotContain("again");
        rig.command("verify", List.of(options(others))).expect(0);
        prune(rig);
        rig.assertEqual();
    }
}
