package dev.literatim.source;

import dev.literatim.catalog.PipelineState;
import dev.literatim.catalog.TableFilter;
import dev.literatim.catalog.TableState;
import dev.literatim.config.SourceSettings;
import dev.literatim.delivery.StateStore;
import dev.literatim.delivery.Target;
import dev.literatim.net.ServerIdentity;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.RetriableException;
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
        check(settings, target::openState);
    }

    static void check(SourceSettings settings, Supplier<StateStore> stateStores) {
        try {
            if (settings.vitess() == null) {
                server(settings, stateStores);
            } else {
                keyspace(settings, stateStores);
            }
        } catch (RetriableException e) {
            throw new Refusal(String.valueOf(e.getMessage()), e);
        }
    }

    private static void server(SourceSettings settings, Supplier<StateStore> stateStores) {
        try (SourceConnection source = SourceConnection.open(settings.server());
                StateStore stateStore = stateStores.get()) {
            reach(stateStore);
            List<LogSettings.Problem> problems = SourceMonitor.problems(settings, source, stateStores);
            if (stateStore
                    .serverIdentity()
                    .filter(source.value(ServerIdentity.QUERY)::equals)
                    .isPresent()) {
                throw new Refusal(Target.SAME_SERVER);
            }
            judge(SourceChecks.unmatched(source, settings), settings, stateStore);
            TableFilter filter = settings.policy().filter();
            if (!filter.exclude().isEmpty()) {
                requireNone(SourceChecks.mistypedExclusions(source, filter, stateStore.state()));
            }
            LogSettings.require(problems);
        }
    }

    private static void keyspace(SourceSettings settings, Supplier<StateStore> stateStores) {
        try (Keyspace keyspace = new Keyspace(settings);
                StateStore stateStore = stateStores.get()) {
            reach(stateStore);
            requireNone(VitessChecks.logProblems(keyspace));
            judge(VitessChecks.unmatched(keyspace, settings), settings, stateStore);
        }
    }

    /** Reads from the target, since a search cluster or Kafka hears nothing when its state store is opened. */
    private static void reach(StateStore stateStore) {
        stateStore.lease().requireOpen();
        stateStore.progress();
        stateStore.lease().requireWritable();
    }

    /**
     * After the first run, an option may name what the source has dropped or is about to make. But one that names
     * nothing must not make the pipeline let go of tables.
     */
    private static void judge(List<String> unmatched, SourceSettings settings, StateStore stateStore) {
        RuleChecks.requireKept(unmatched, settings, stateStore);
        if (unmatched.isEmpty()) {
            return;
        }
        PipelineState state = stateStore.state();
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
