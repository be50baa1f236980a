package dev.literatim.flink.source;

import dev.literatim.config.StartupOptions;
import dev.literatim.schema.FailureReporter;
import dev.literatim.schema.Refusal;
import java.util.regex.Pattern;

/**
 * Gives the refusals of a job on the Java API remedies that work there. It has no commands and no target, so a new copy
 * comes only from a start without state.
 */
public record ApiFailureReporter(StartupOptions.Mode mode) implements FailureReporter {
    private static final Pattern NEW_COPY = Pattern.compile(
            String.join(
                    "|",
                    "run: literatim recopy .*",
                    "copy \\w+ table again with `literatim recopy`.*",
                    "(pass|run with) --on-purge recopy( to copy every table again( from it)?)?",
                    "start again under another --name( with --overwrite)?"),
            Pattern.CASE_INSENSITIVE);

    /** There is no target in which to record it. */
    @Override
    public void saw(Refusal refusal) {}

    @Override
    public Refusal worded(Refusal refusal) {
        String restart = "tart the job again without its state"
                + (mode == StartupOptions.Mode.STREAM_ONLY ? " and without changesAfter" : "");
        String message = NEW_COPY.matcher(String.valueOf(refusal.getMessage()))
                .replaceAll(remedy -> (Character.isUpperCase(remedy.group().charAt(0)) ? "S" : "s")
                        + restart
                        + (remedy.group().contains("literatim recopy") ? "." : ""))
                .replaceAll("--exclude\\b(?!-)", "exclude()")
                .replace("pass --trust-binlog-filters", "call trustBinlogFilters()")
                .replace("the URL in --source", "the URL")
                .replace("--source", "the URL");
        return new Refusal(message, refusal.getCause());
    }
}
