package dev.literatim.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.literatim.Outcome;
import dev.literatim.config.PasswordOptions;
import dev.literatim.config.UsageError;
import dev.literatim.testbed.Commands;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PasswordOptionsTest {
    private static final List<String> PIPELINE = List.of("--source", "mysql://me@127.0.0.1:1/shop", "--target");

    @Test
    void quotesHoldAWordTogether() {
        assertThat(PasswordOptions.words("--flag", " get  --field='a b'c \"it's $1 | 2\" ''\n-x"))
                .containsExactly("get", "--field=a bc", "it's $1 | 2", "", "-x");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '#',
            quoteCharacter = '^',
            value = {
                "postgresql://me@127.0.0.1:1/db # get s3cr | cut # sh -c",
                "postgresql://me@127.0.0.1:1/db # get $s3cr      # without a shell",
                "postgresql://me@127.0.0.1:1/db # get 's3cr      # not closed",
                "postgresql://me@127.0.0.1:1/db # ^ ^            # names no program",
                "kafka://127.0.0.1:1            # get            # --kafka-property",
                "-                              # get            # applies only to a database"
            })
    void refuses(String target, String command, String words) {
        assertThat(Outcome.of(Commands.of("check", PIPELINE, target, "--target-password-command", command))
                        .expect(2))
                .contains(words);
    }

    @Test
    void aFileAndACommandAreOneTooMany() {
        assertThatThrownBy(() -> PasswordOptions.choose("source", Path.of("file"), "get"))
                .hasMessageContaining("not both");
    }

    @ParameterizedTest
    @ValueSource(strings = {"--source-password-command", "--target-password-command"})
    void aClusterTakesNoCommandFromTheJobsArguments(String option) {
        assertThatThrownBy(() -> Submission.parse(Commands.of(PIPELINE, "-", option + "=get")))
                .isInstanceOf(UsageError.class)
                .hasMessageContainingAll(option, "pipeline file");
    }

    @Test
    void buildingAJobForAClusterRunsNoCommand(@TempDir Path folder) throws IOException {
        Path ran = folder.resolve("ran");
        Path file = Files.writeString(folder.resolve("pipeline.yaml"), """
                source: mysql://me@127.0.0.1:1/shop
                target: postgresql://me@127.0.0.1:1/db
                source-password-command: touch '%1$s'
                target-password-command: touch '%1$s'
                """.formatted(ran));

        Submission.parse(List.of(file.toString())).build(new StreamExecutionEnvironment());

        assertThat(ran).doesNotExist();
    }
}
