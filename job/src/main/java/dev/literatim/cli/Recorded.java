package dev.literatim.cli;

import static java.util.stream.Collectors.joining;

import dev.literatim.capture.SourceSettings;
import dev.literatim.catalog.PipelineState;
import dev.literatim.connector.ControlRecord;
import dev.literatim.connector.StateStore;
import dev.literatim.schema.Refusal;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** What the commands that work on a pipeline which has run before require of its record. */
final class Recorded {
    private Recorded() {}

    static PipelineState existing(StateStore stateStore, String name) {
        PipelineState state = stateStore.state();
        if (state == null) {
            throw missing(name);
        }
        return state;
    }

    static Refusal missing(String name) {
        return new Refusal(
                "The target has no pipeline named '" + name + "'. Give the same --target and --name as for run.");
    }

    /** Refuses to judge or change a copy under other options than it was made with. */
    static void requireSameOptions(StateStore stateStore, PipelineState state, SourceSettings settings) {
        settings.source().requireOwn(state.progress());
        String differences = stateStore.inbox().note(ControlRecord.Options.class).stream()
                .flatMap(options -> withLaterOnes(options.flags()).entrySet().stream())
                // Format 1 recorded PostgreSQL's options for every target.
                .filter(flag -> settings.flags().containsKey(flag.getKey()))
                .filter(flag -> !flag.getValue().equals(settings.flags().get(flag.getKey())))
                .map(flag -> "%s was '%s', and is '%s' here.%n"
                        .formatted(
                                flag.getKey(), flag.getValue(), settings.flags().get(flag.getKey())))
                .collect(joining());
        if (!differences.isEmpty()) {
            throw new Refusal("The pipeline last ran with other options.\n" + differences
                    + "Give the same ones, most easily in a pipeline file.");
        }
    }

    /** A release that did not know an option ran without it. */
    private static Map<String, String> withLaterOnes(Map<String, String> recorded) {
        Map<String, String> flags = new TreeMap<>(recorded);
        Stream.of("--where", "--merge", "--soft-delete", "--history", "--add-column")
                .forEach(flag -> flags.putIfAbsent(flag, ""));
        return flags;
    }
}
