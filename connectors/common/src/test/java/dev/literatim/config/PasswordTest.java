package dev.literatim.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.literatim.schema.Refusal;
import dev.literatim.schema.RetriableException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PasswordTest {
    @TempDir
    Path folder;

    private static PasswordCommand shell(String script) {
        return new PasswordCommand("--flag", List.of("sh", "-c", script));
    }

    @Test
    void aFileIsReadEachTimeAndAMachineWithoutItHasTheOriginal() throws IOException {
        Path file = Files.writeString(folder.resolve("password"), "first\n");
        Password password = Password.inFile(file);

        Files.writeString(file, "second\n");
        assertThat(password.read()).isEqualTo("second");

        Files.delete(file);
        assertThat(password.read()).isEqualTo("first");
        assertThat(password.refused("No.", null)).hasMessageContaining("this machine has no " + file);
    }

    @Test
    void aCommandsWordsReachItAsTheyAre() {
        assertThat(Password.printedBy("--flag", List.of("printf", "%s\\r\\nmore", " $HOME; "))
                        .read())
                .isEqualTo(" $HOME; ");
    }

    @Test
    @Timeout(4)
    void neitherInputNorAnAgentLeftRunningHoldsACommandUp() {
        assertThat(shell("cat; sleep 5 & printf token").read()).isEqualTo("token");
    }

    @ParameterizedTest
    @CsvSource({
        "echo s3cr; echo s3cr >&2; exit 3, ended with status 3",
        "echo s3cr >&2, printed no password",
        "echo; echo s3cr, printed no password"
    })
    void aFailingCommandIsAnOutageThatRepeatsNothing(String script, String words) {
        assertThatThrownBy(shell(script)::read)
                .isInstanceOfSatisfying(
                        RetriableException.class,
                        outage -> assertThat(Password.wasLacking(outage)).isTrue())
                .hasMessageContainingAll("--flag", words)
                .hasMessageNotContaining("s3cr");
    }

    @Test
    void aPasswordThatWasGivenAsTheCommandIsNotRepeated() {
        assertThatThrownBy(Password.printedBy("--flag", List.of("s3cr"))::read)
                .isInstanceOf(Refusal.class)
                .hasMessageContaining("--flag cannot be started")
                .hasMessageNotContaining("s3cr")
                .hasNoCause();
    }

    @Test
    void aCommandThatHangsIsEnded() throws Exception {
        Path id = folder.resolve("id");

        assertThatThrownBy(() -> shell("echo $$ > '" + id + "'; exec sleep 60").readWithin(Duration.ofSeconds(1)))
                .hasMessageContaining("did not end within 1 s");

        Optional<ProcessHandle> left =
                ProcessHandle.of(Long.parseLong(Files.readString(id).strip()));
        if (left.isPresent()) {
            left.get().onExit().get(10, TimeUnit.SECONDS);
        }
    }

    @ParameterizedTest
    @CsvSource({"mysql://me:s3cr@db", "mysql://me@db?password=s3cr", "mysql://db"})
    void aCommandIsNotPassedOverInSilence(String url) {
        assertThatThrownBy(() -> Endpoint.parseService("--source", url, 0, shell("true")))
                .isInstanceOf(UsageError.class)
                .hasMessageContaining("a user and no password");
    }

    @ParameterizedTest
    @CsvSource({
        "db, true",
        "localhost?ssl-ca=f, true",
        "db?ssl-mode=required, false",
        "db?ssl-mode=preferred, false",
        "db?ssl-mode=disabled, false",
        "localhost, false",
        "localhost?ssl-mode=required, false"
    })
    void anyPasswordGoesInClearOnlyOverVerifiedTls(String host, boolean allowed) {
        assertThat(Stream.of(Password.of("p"), shell("true")))
                .map(password -> Endpoint.parse("--source", "mysql://me@" + host, 0, password)
                        .allowsClearPassword())
                .containsOnly(allowed);
    }
}
