package dev.literatim.source;

import dev.literatim.catalog.PipelineState;
import dev.literatim.catalog.TableFilter;
import dev.literatim.catalog.TableState;
import dev.literatim.config.SourceSettings;
import dev.literatim.delivery.Ledger;
import dev.literatim.delivery.Target;
import dev.literatim.schema.Outage;
import dev.literatim.schema.Refusal;
import dev.literatim.source.server.LogSettings;
import dev.literatim.source.server.SourceChecks;
import dev.literatim.source.server.SourceConnection;
import dev.literatim.source.vitess.Keyspace;
import dev.literatim.source.vitess.VitessChecks;
import java.util.List;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds a wrong host, password, setting or option at a job's start. Later on, the first would be taken for an outage
 * and retried.
 */
public final class Preflight {
    private static final Logger LOG = LoggerFactory.getLogger(Preflight.class);

    private Preflight() {}

    public static void check(SourceSettings settings, Target target) {
        check(settings, target::openLedger);
    }

    static void check(SourceSettings settings, Supplier<Ledger> ledgers) {
        try {
            if (settings.vitess() == null) {
                server(settings, ledgers);
            } else {
                keyspace(settings, ledgers);
            }
        } catch (Outage e) {
            throw new Refusal(String.valueOf(e.getMessage()), e);
        }
    }

    private static void server(SourceSettings settings, Supplier<Ledger> ledgers) {
        try (SourceConnection source = SourceConnection.open(settings.server());
                Ledger ledger = ledgers.get()) {
            reach(ledger);
            List<LogSettings.Problem> problems = SourceWatch.problems(settings, source, ledgers);
            if (ledger.serverIdentity()
                    .filter(source.value(Ledger.MYSQL_IDENTITY)::equals)
                    .isPresent()) {
                throw new Refusal(Target.SAME_SERVER);
            }
            judge(SourceChecks.unmatched(source, settings), settings, ledger);
            TableFilter filter = settings.policy().filter();
            if (!filter.exclude().isEmpty()) {
                requireNone(SourceChecks.mistypedExclusions(source, filter, ledger.state()));
            }
            LogSettings.require(problems);
        }
    }

    private static void keyspace(SourceSettings settings, Supplier<Ledger> ledgers) {
        try (Keyspace keyspace = new Keyspace(settings);
                Ledger ledger = ledgers.get()) {
            reach(ledger);
            requireNone(VitessChecks.logProblems(keyspace));
            judge(VitessChecks.unmatched(keyspace, settings), settings, ledger);
        }
    }

    /** Reads from the target, since a search cluster or Kafka hears nothing when its ledger is opened. */
    private static void reach(Ledger ledger) {
        ledger.requireOpen();
        ledger.progress();
        ledger.requireWritable();
    }

    /**
     * After the first run, an option may name what the source has dropped or is about to make. But one that names
     * nothing must not make the pipeline let go of tables.
     */
    private static void judge(List<String> unmatched, SourceSettings settings, Ledger ledger) {
        RuleChecks.requireKept(unmatched, settings, ledger);
        if (unmatched.isEmpty()) {
            return;
        }
        PipelineState state = ledger.state();
        if (state == null
                || !state.tables().stream()
                        .map(TableState::name)
                        .allMatch(settings.policy().filter()::includes)) {
            requireNone(unmatched);
        }
        unmatched.forEach(LOG::warn);
    }

    private static void requireNone(List<String> problems) {
        if (!problems.isEmpty()) {
            throw new Refusal(String.join("\n", problems));
        }
    }
}
