package dev.literatim.cli;

import static java.util.stream.Collectors.joining;

import dev.literatim.catalog.PipelineState;
import dev.literatim.config.SourceSettings;
import dev.literatim.delivery.Ledger;
import dev.literatim.delivery.Note;
import dev.literatim.delivery.Target;
import dev.literatim.schema.Refusal;
import dev.literatim.source.server.SourceChecks;
import dev.literatim.source.server.SourceConnection;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds a wrong host, password, setting or option before Flink starts, where it would be taken for an outage and retried. */
final class Preflight {
    private static final Logger LOG = LoggerFactory.getLogger(Preflight.class);

    private Preflight() {}

    static void check(SourceSettings settings, Target target) {
        try (SourceConnection source = SourceConnection.open(settings.server());
                Ledger ledger = target.openLedger()) {
            ledger.requireOpen();
            SourceChecks.requireUsableLog(source, settings.policy().filter());
            if (ledger.serverIdentity()
                    .filter(source.value(Ledger.MYSQL_IDENTITY)::equals)
                    .isPresent()) {
                throw new Refusal(Target.SAME_SERVER);
            }
            if (ledger.progress() == null) {
                List<String> unmatched = SourceChecks.unmatched(source, settings);
                if (!unmatched.isEmpty()) {
                    throw new Refusal(String.join("\n", unmatched));
                }
            } else {
                // The source may have dropped the column since.
                SourceChecks.idleRules(source, settings).forEach(LOG::warn);
            }
        }
    }

    static PipelineState existing(Ledger ledger, String name) {
        PipelineState state = ledger.state();
        if (state == null) {
            throw new Refusal(
                    "The target has no pipeline named '" + name + "'. Give the same --target and --name as for run.");
        }
        return state;
    }

    /** Refuses to judge or change a copy under other options than it was made with. */
    static void requireSameOptions(Ledger ledger, SourceSettings settings) {
        String differences = ledger.note(Note.Options.class).stream()
                .flatMap(options -> options.flags().entrySet().stream())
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
}
