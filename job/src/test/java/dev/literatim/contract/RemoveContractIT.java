package dev.literatim.contract;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.literatim.Job;
import dev.literatim.Matrix;
import dev.literatim.Outcome;
import dev.literatim.Rig;
import dev.literatim.events.Kafka;
import dev.literatim.search.Search;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Every target lets go of a pipeline in the middle of a new copy, and keeps its data. */
class RemoveContractIT {
    @Test
    void fromAFolder() throws IOException {
        leavesTheDataAndNothingElse(TargetKind.JSON);
    }

    @Tag(Matrix.FULL)
    @ParameterizedTest
    @EnumSource(names = "JSON", mode = EnumSource.Mode.EXCLUDE)
    void leavesTheDataAndNothingElse(TargetKind kind) throws IOException {
        try (Adapter target = kind.open()) {
            Rig rig = target.rig();
            assertThat(rig.command("remove", "--yes").expect(1)).contains("no pipeline named");
            rig.fill(300);
            rig.catchUp();
            List<String> rows = target.read().rows().get("t");
            rig.command("recopy", "t").expect(0);
            Job job = rig.start("--max-copy-rate", "1");
            job.await(
                    "the new copy is open",
                    () -> rig.command("status").printed().contains("copying"));

            // From another folder, so that only the target can tell of the job.
            List<String> elsewhere = rig.arguments("remove", "--yes").stream()
                    .map(word -> word.equals(rig.stateFolder().toString()) ? word + "-other" : word)
                    .toList();
            assertThat(Outcome.of(elsewhere).expect(1)).contains("A job is running");
            job.stop().expect(0);

            List<String> own = own(kind, target);
            assertThat(own).isNotEmpty();
            assertThat(rig.command("remove").expect(0)).contains("pass --yes");
            assertThat(own(kind, target)).isEqualTo(own);

            assertThat(rig.command("remove", "--yes").expect(0)).contains("is removed");
            assertThat(own(kind, target)).isEmpty();
            assertThat(rig.stateFolder()).doesNotExist();
            assertThat(target.read().rows()).containsOnlyKeys("t").containsEntry("t", rows);
            assertThat(rig.command("status").expect(1)).contains("no pipeline named");
        }
    }

    /** What the pipeline has in the target beside its data. */
    private static List<String> own(TargetKind kind, Adapter target) throws IOException {
        Rig rig = target.rig();
        return switch (kind) {
            case POSTGRES, MYSQL ->
                rig.copy("""
                    SELECT table_name FROM information_schema.tables WHERE table_schema = '@DB@' AND table_name <> 't'"""
                        + (rig.copy("SELECT 1 FROM information_schema.tables WHERE table_schema = 'literatim'")
                                        .isEmpty()
                                ? ""
                                : Stream.of("pipelines", "tables", "chunks", "spool", "requests", "notes")
                                        .map(table -> " UNION SELECT '" + table + "' FROM literatim.literatim_" + table
                                                + " WHERE pipeline = '@DB@'")
                                        .collect(joining()))
                        + " ORDER BY 1");
            case JSON -> pathsWith(rig.output(), ".literatim");
            case ICEBERG -> pathsWith(rig.folder, "/literatim/");
            case KAFKA ->
                Kafka.topics().stream()
                        .filter(topic -> topic.startsWith(rig.named("literatim.@DB@.")) && !topic.endsWith(".schema"))
                        .sorted()
                        .toList();
            case SEARCH -> indexesAndAliases(((TargetKind.Indexes) target).search());
        };
    }

    private static List<String> indexesAndAliases(Search search) {
        Rig rig = search.rig;
        JsonNode indexes = search.send("GET", "/literatim~@DB@~*/_alias", "");
        return indexes.propertyStream()
                .filter(index -> !index.getValue()
                        .get("aliases")
                        .propertyStream()
                        .map(Map.Entry::getKey)
                        .toList()
                        .equals(List.of(rig.named("@DB@.t"))))
                .map(Map.Entry::getKey)
                .sorted()
                .toList();
    }

    private static List<String> pathsWith(Path folder, String part) throws IOException {
        try (Stream<Path> paths = Files.walk(folder)) {
            return paths.map(Path::toString)
                    .filter(path -> path.contains(part))
                    .sorted()
                    .toList();
        }
    }
}
