package dev.literatim.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.literatim.capture.log.Gap;
import dev.literatim.schema.Refusal;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MethodWordingTest {
    private static String worded(Refusal refusal) {
        return catchThrowable(() -> new MethodWording(false).watch(() -> {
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
        Leave it out with --exclude-columns d.t.c, or make it plain. | Leave it out with excludeColumns("d.t.c"), or make it plain.
            If it is a real question mark, pass --literal-labels. | If it is a real question mark, call literalLabels().
            Add --encoding d.t.c=utf8 | Call encoding("d.t.c=utf8")
            --snapshot-per-table needs --mode copy-only, since it does. | snapshotPerTable() needs copyOnly(), since it does.
            --source names no user. | The URL names no user.
            Point --source at another, or start again under another --name with --overwrite. | Point the URL at another, or start the job again without its state.
        """)
    void aCommandsRemedyBecomesOneOfTheApi(String given, String shown) {
        assertThat(worded(new Refusal(given))).isEqualTo(shown);
    }

    @Test
    void aGapNamesTheMethodThatMakesUpForIt() {
        assertThat(worded(new Gap("Purged.", " from it, or wait", null)))
                .isEqualTo("Purged.\nCall recopyOnPurge() to copy every table again from it, or wait.");
    }
}
