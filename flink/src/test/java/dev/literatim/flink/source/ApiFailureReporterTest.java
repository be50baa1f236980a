package dev.literatim.flink.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.literatim.capture.log.Gap;
import dev.literatim.config.StartupOptions;
import dev.literatim.schema.Refusal;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ApiFailureReporterTest {
    private static String worded(Refusal refusal) {
        return catchThrowable(() -> new ApiFailureReporter(StartupOptions.Mode.COPY_AND_STREAM).watch(() -> {
                    throw refusal;
                }))
                .getMessage();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        It was altered. Run: literatim recopy d.t | It was altered. Start the job again without its state.
        Leave them out with --exclude. Then run: literatim recopy d.a d.b | Leave them out with exclude(). Then start the job again without its state.
        Correct it and copy the table again with `literatim recopy`, or use --type. | Correct it and start the job again without its state.
        Once it is set, run with --on-purge recopy, which makes up for it. | Once it is set, start the job again without its state, which makes up for it.
        Point --source at another, or start again under another --name with --overwrite. | Point the URL at another, or start the job again without its state.
        """)
    void aCommandsRemedyBecomesOneOfTheApi(String given, String shown) {
        assertThat(worded(new Refusal(given))).isEqualTo(shown);
    }

    @Test
    void aGapIsMadeUpForByAStartWithoutState() {
        assertThat(worded(new Gap("Purged.", " from it, or wait", null)))
                .isEqualTo("Purged.\nStart the job again without its state, or wait.");
    }
}
