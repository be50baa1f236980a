package dev.literatim.search;

import static dev.literatim.search.Search.CONTROL;
import static dev.literatim.search.Search.T;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.literatim.Gate;
import dev.literatim.Job;
import dev.literatim.Matrix;
import dev.literatim.OnlyInFull;
import dev.literatim.testbed.SearchServer;
import dev.literatim.testbed.TcpProxy;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Indexes and aliases that are deleted, restored from a snapshot, or created by a stray write. */
class LostIndexesIT {
    private static final String CHANGES =
            "UPDATE t SET v = CONCAT('new ', id, RAND()); DELETE FROM t ORDER BY id LIMIT 1; INSERT INTO t SELECT MAX(id) + 1, 'added' FROM t";

    /** Its documents have versions of the second epoch. */
    private static Search copied(SearchServer.Kind kind) {
        Search search = new Search(kind);
        search.rig.fill(20);
        search.rig.catchUp();
        search.rig.sql(CHANGES);
        search.rig.catchUp();
        return search;
    }

    private static void snapshot(Search search) {
        search.send("PUT", "/_snapshot/@DB@", "{\"type\":\"fs\",\"settings\":{\"location\":\"@DB@\"}}");
        search.send(
                "PUT",
                "/_snapshot/@DB@/one?wait_for_completion=true",
                "{\"indices\":\"literatim~@DB@~*\",\"include_global_state\":false}");
    }

    private static void restore(Search search, String indexes, String more) {
        search.send(
                "POST",
                "/_snapshot/@DB@/one/_restore?wait_for_completion=true",
                "{\"indices\":\"" + indexes + "\"" + more + "}");
    }

    private static void restoreInPlace(Search search, String index) {
        search.send("POST", "/" + index + "/_close", "");
        restore(search, index, "");
    }

    @ParameterizedTest
    @EnumSource
    @OnlyInFull("ELASTICSEARCH")
    void withoutItsControlIndexAPipelineStartsAgainOnlyIfToldTo(SearchServer.Kind kind) {
        try (Search search = copied(kind)) {
            search.send("DELETE", "/" + CONTROL, "");
            search.rig.sql(CHANGES);

            assertThat(search.rig.command("check").expect(1)).contains("is gone", "--overwrite");
            assertThat(search.rig.refusal()).contains("is gone", "--overwrite");
            search.rig.catchUp("--overwrite");
            search.assertHolds("t", T);
            assertThat(search.ownIndexes()).hasSize(3);
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void aForgottenIndexServesUntilItsNewCopyIsComplete() {
        try (Search search = copied(SearchServer.Kind.OPENSEARCH);
                TcpProxy proxy = search.proxy()) {
            search.send("PUT", "/" + search.indexOf("t") + "/_alias/@DB@.mine", "");
            search.send("DELETE", "/" + CONTROL, "");
            Gate gate = new Gate(proxy, "\"_id\":\"chunk/");
            Job job = search.rig.start("--overwrite");
            job.await("the copy is under way", gate::reached);
            search.assertHolds("t", T);

            search.rig.sql(CHANGES);
            gate.open();
            job.await("the user's alias leads to the new copy", () -> search.holds("mine", T));
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void aRunningJobDoesNotRecreateADeletedControlIndex() {
        try (Search search = copied(SearchServer.Kind.OPENSEARCH)) {
            Job job = search.rig.start();
            search.rig.sql(CHANGES);
            job.await("it is running", () -> search.holds("t", T));
            search.send("DELETE", "/" + CONTROL, "");

            assertThat(job.end().expect(1)).contains("is gone", "--overwrite").doesNotContain("taken over");
            assertThat(search.ownIndexes()).doesNotContain(search.rig.named(CONTROL));
        }
    }

    @ParameterizedTest
    @Tag(Matrix.FULL)
    @CsvSource({
        "OPENSEARCH, control, in place",
        "OPENSEARCH, control, after deleting",
        "OPENSEARCH, table, in place",
        "ELASTICSEARCH, control, in place",
        "ELASTICSEARCH, table, in place",
        "ELASTICSEARCH, table, after deleting"
    })
    void whatComesBackFromASnapshotIsCopiedAgain(SearchServer.Kind kind, String which, String how) {
        try (Search search = copied(kind)) {
            String index = which.equals("control") ? CONTROL : search.indexOf("t");
            snapshot(search);
            // The restored record will name an index that has gone since.
            search.rig.sql(which.equals("control") ? "TRUNCATE t; INSERT INTO t VALUES (1, 'a'), (2, 'b')" : CHANGES);
            search.rig.catchUp();
            search.rig.sql(CHANGES);
            search.rig.catchUp();
            if (how.equals("in place")) {
                restoreInPlace(search, index);
            } else {
                search.send("DELETE", "/" + index, "");
                restore(search, index, "");
            }
            search.rig.sql("UPDATE t SET v = 'last' ORDER BY id LIMIT 1");

            assertThat(search.rig.command("check").expect(0)).contains("will be copied again", "restored");
            assertThat(search.rig.catchUp()).contains("will be copied again", "restored");
            search.assertHolds("t", T);
            assertThat(search.rig.catchUp()).doesNotContain("again");
            assertThat(search.ownIndexes()).hasSize(3);
        }
    }

    @ParameterizedTest
    @EnumSource
    @Tag(Matrix.FULL)
    void anIdleJobNoticesWhatIsDoneToItsIndex(SearchServer.Kind kind) {
        try (Search search = copied(kind)) {
            snapshot(search);
            Job job = search.rig.launch();
            search.rig.sql(CHANGES);
            job.await("it is running", () -> search.holds("t", T));

            restoreInPlace(search, search.indexOf("t"));
            job.await("the restored index is replaced", () -> search.holds("t", T));

            search.send("DELETE", "/" + search.indexOf("t") + "/_alias/@DB@.t", "");
            job.await("the alias is back", () -> search.holds("t", T));

            String index = search.indexOf("t");
            search.send("DELETE", "/" + index, "");
            job.await("the deleted index is replaced", () -> search.holds("t", T));

            index = search.indexOf("t");
            search.rig.kill();
            search.send("DELETE", "/" + index, "");
            search.send("PUT", "/" + index + "/_doc/stray", "{}");
            search.rig.catchUp();
            search.assertHolds("t", T);
        }
    }

    @ParameterizedTest
    @EnumSource
    @Tag(Matrix.FULL)
    void aDeleteIsNotLostToTheIndexThatItCreates(SearchServer.Kind kind) {
        try (Search search = copied(kind);
                TcpProxy proxy = search.proxy()) {
            Gate gate = new Gate(proxy, "\\{\"delete\":\\{\"_index\":\"[^\"]*\\.t~");
            search.rig.sql("DELETE FROM t WHERE id > 10");
            Job job = search.rig.start();
            job.await("its deletes are under way", gate::reached);
            search.send("DELETE", "/" + search.indexOf("t") + "/_alias/literatim~*", "");
            gate.open();

            job.await("they are done", () -> search.holds("t", T));
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void anIndexThatAWriteHasMadeUnderATablesNameIsNotOurs() {
        try (Search search = copied(SearchServer.Kind.OPENSEARCH)) {
            search.send("DELETE", "/" + search.indexOf("t") + "/_alias/@DB@.t", "");
            search.send("PUT", "/@DB@.t/_doc/stray", "{}");

            assertThat(search.rig.command("check").expect(1)).contains("did not create", "--overwrite");
            assertThat(search.rig.refusal()).contains("did not create", "--overwrite");
            search.rig.catchUp("--overwrite");
            search.assertHolds("t", T);
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void aBackupThatIsRestoredUnderAnotherNameIsLeftWhole() {
        try (Search search = copied(SearchServer.Kind.OPENSEARCH)) {
            snapshot(search);
            restore(
                    search,
                    CONTROL + "," + search.indexOf("t"),
                    ",\"rename_pattern\":\"literatim~@DB@~(.+)\",\"rename_replacement\":\"@DB@.old-$1\"");
            search.rig.sql(CHANGES);

            assertThat(search.rig.refusal()).contains("leads to the index", "--overwrite");
            search.rig.sql("ALTER TABLE t ADD KEY (v)");
            search.rig.catchUp("--overwrite");
            search.assertHolds("t", T);
            assertThat(search.documents("old-*.t")).hasSize(20).containsKey("2");
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void aDocumentWithAHigherVersionIsNotTakenForWritten() {
        try (Search search = copied(SearchServer.Kind.OPENSEARCH)) {
            search.send("PUT", "/@DB@.t/_doc/5?version_type=external&version=" + (1L << 60), "{\"id\":5}");
            search.rig.sql(CHANGES);

            assertThat(search.rig.refusal()).contains("document '5'", "higher version", "recopy");
            search.rig.command("recopy", "t").expect(0);
            search.rig.catchUp();
            search.assertHolds("t", T);
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void aRestoredHistoryKeepsItsVersionsAndVouchesForNoEarlierTime() {
        try (Search search = new Search()) {
            String[] options = {"--history", "t"};
            search.rig.sql("CREATE TABLE t (id INT PRIMARY KEY, v INT); INSERT t VALUES (1, 1)");
            search.rig.catchUp(options);
            snapshot(search);
            search.rig.sql("UPDATE t SET v = 2; UPDATE t SET v = 3");
            search.rig.catchUp(options);
            restoreInPlace(search, search.indexOf("t_history"));
            search.rig.catchUp(options);
            search.rig.command("verify", List.of(options)).expect(0);
            Map<String, JsonNode> versions = search.documents("t_history");
            assertThat(versions.values())
                    .map(version -> version.get("v").asInt())
                    .containsExactlyInAnyOrder(1, 3);
            assertThat(search.documents("t_history_gaps").values())
                    .anyMatch(gap -> gap.get("gap_from").asText().startsWith("1970")
                            && gap.get("gap_to")
                                    .equals(requireNonNull(versions.get("1")).get("_valid_from")));
        }
    }
}
