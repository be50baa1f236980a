package dev.literatim.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.Outcome;
import dev.literatim.testbed.Commands;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WatchOptionsTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "run --serve 70000 | --serve takes a port",
                "run --serve http://localhost:80 | --serve takes a port",
                "run --max-lag soon | --max-lag takes a time",
                "run --max-lag 0 | --max-lag takes a time",
                "status --serve 0 --serve-host a:80 | without a port",
                "status --serve 0 --flink-ui javascript:alert(1) | --flink-ui takes a URL",
                "status --serve 0 --flink-ui http://me:s3cr@127.0.0.1 | --flink-ui takes a URL"
            })
    void aBadValueIsNamedBeforeAnythingIsContacted(String command, String words) {
        assertThat(Outcome.of(Commands.of(
                                List.of(command.split(" ")),
                                "--source",
                                "mysql://u@127.0.0.1/d",
                                "--target",
                                folder.toUri()))
                        .expect(2))
                .contains(words);
    }

    @Test
    void thePortInAPipelineFileDoesNotMakeStatusServe() throws IOException {
        Path file = Files.writeString(
                folder.resolve("pipeline.yaml"), "source: mysql://u@127.0.0.1/d\nserve: 0\ntarget: " + folder.toUri());
        assertThat(Outcome.of(List.of("status", file.toString())).expect(1))
                .contains("no pipeline named")
                .doesNotContain("status page");
    }
}
