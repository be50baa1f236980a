package dev.literatim.search;

import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.Matrix;
import dev.literatim.Outcome;
import dev.literatim.testbed.SearchServer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Several pipelines feed one alias of Elasticsearch, beside the user's own aliases. */
@Tag(Matrix.FULL)
class SharedAliasIT {
    private static final String TABLE = "CREATE TABLE t (id INT PRIMARY KEY, v INT); INSERT t VALUES (1, 1), (2, 2)";

    private final Search eu = new Search(SearchServer.Kind.ELASTICSEARCH);
    private final Search us = new Search(SearchServer.Kind.ELASTICSEARCH);
    private final Search third = new Search(SearchServer.Kind.ELASTICSEARCH);

    @AfterEach
    void close() {
        List.of(third, us, eu).forEach(Search::close);
    }

    private Outcome command(Search pipeline, String shard, String... words) {
        return pipeline.rig.command(
                words[0],
                "--merge",
                eu.rig.named("t=@DB@.t"),
                "--shard-name",
                shard,
                List.of(words).subList(1, words.length));
    }

    private Outcome run(Search pipeline, String shard, String... more) {
        return command(
                pipeline,
                shard,
                Stream.concat(Stream.of("run", "--until", "caught-up"), Stream.of(more))
                        .toArray(String[]::new));
    }

    private void copy(Search pipeline, String shard, String... more) {
        pipeline.rig.sql(TABLE);
        run(pipeline, shard, more).expect(0);
    }

    /** Documents of two indexes may have one id. */
    private List<String> rows(String alias) {
        eu.send("POST", "/@DB@." + alias + "/_refresh", "");
        return eu.send("POST", "/@DB@." + alias + "/_search?size=99", "{}")
                .at("/hits/hits")
                .valueStream()
                .map(hit -> hit.at("/_source/_shard").asText() + " "
                        + hit.at("/_source/v").asText())
                .sorted()
                .toList();
    }

    private void alias(Search pipeline, String alias, String definition) {
        String index = eu.send("GET", "/@DB@.t/_alias", "")
                .propertyStream()
                .map(Map.Entry::getKey)
                .filter(pipeline.ownIndexes()::contains)
                .findAny()
                .orElseThrow();
        eu.send("PUT", "/" + index + "/_alias/@DB@." + alias, definition);
    }

    private List<Outcome> atOnce(List<Search> all, Function<Search, String> shards) {
        all.forEach(pipeline -> pipeline.rig.sql(TABLE));
        List<CompletableFuture<Outcome>> runs = all.stream()
                .map(pipeline -> CompletableFuture.supplyAsync(
                        () -> run(pipeline, shards.apply(pipeline)), task -> new Thread(task).start()))
                .toList();
        return runs.stream().map(CompletableFuture::join).toList();
    }

    @RepeatedTest(3)
    void pipelinesThatBeginAtOnceAllGetIn() {
        List<Search> all = List.of(eu, us, third);
        atOnce(all, pipeline -> "s" + all.indexOf(pipeline)).forEach(outcome -> outcome.expect(0));
        assertThat(rows("t")).containsExactly("s0 1", "s0 2", "s1 1", "s1 2", "s2 1", "s2 2");
    }

    @RepeatedTest(3)
    void ofTwoThatBeginAtOnceUnderOneShardNameOneGetsIn() {
        List<Outcome> outcomes = atOnce(List.of(eu, us), pipeline -> "eu");
        assertThat(outcomes)
                .filteredOn(outcome -> outcome.status() != 0)
                .isNotEmpty()
                .allMatch(outcome -> outcome.said().contains("--shard-name"));
        // Each may have seen the other.
        if (outcomes.stream().allMatch(outcome -> outcome.status() != 0)) {
            run(eu, "eu").expect(0);
        }
        assertThat(rows("t")).containsExactly("eu 1", "eu 2");
    }

    @Test
    void anAliasOfOnePipelineAloneIsNotGivenToANewOne() {
        copy(eu, "eu");
        alias(eu, "ones", "{\"filter\":{\"term\":{\"v\":1}}}");
        copy(us, "us");
        alias(eu, "eu", "{}");
        alias(us, "us", "{}");
        copy(third, "za");
        assertThat(rows("ones")).containsExactly("eu 1", "us 1", "za 1");
        assertThat(rows("eu")).containsExactly("eu 1", "eu 2");
        assertThat(rows("us")).containsExactly("us 1", "us 2");
    }

    @Test
    void theUsersAliasesLeaveAnIndexThatIsOverwritten() {
        copy(eu, "eu");
        alias(eu, "small", "{\"filter\":{\"range\":{\"v\":{\"lt\":9}}}}");
        copy(us, "us");
        third.rig.sql(TABLE + "; UPDATE t SET v = 5 * v");
        run(third, "eu", "--overwrite").expect(0);
        assertThat(rows("t")).containsExactly("eu 10", "eu 5", "us 1", "us 2");
        assertThat(rows("small")).containsExactly("eu 5", "us 1", "us 2");
    }

    @Test
    void bothKeepAHistory() {
        copy(eu, "eu", "--history", "t");
        copy(us, "us", "--history", "t");
        us.rig.sql("ALTER TABLE t ADD w INT; UPDATE t SET v = 3 WHERE id = 1");
        run(us, "us", "--history", "t").expect(0);
        command(us, "us", "verify", "--history", "t").expect(0);
        command(eu, "eu", "verify", "--history", "t").expect(0);
        assertThat(rows("t_history")).containsExactly("eu 1", "eu 2", "us 1", "us 2", "us 3");
        assertThat(rows("t_history_gaps")).hasSize(2);
    }
}
