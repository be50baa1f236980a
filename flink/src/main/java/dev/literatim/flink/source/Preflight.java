package dev.literatim.flink.source;

import dev.literatim.capture.SourceCheck;
import dev.literatim.capture.SourceSettings;
import dev.literatim.catalog.PipelineState;
import dev.literatim.catalog.TableState;
import dev.literatim.connector.StateStore;
import dev.literatim.connector.Target;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.RetriableException;
import java.util.List;
import java.util.Optional;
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
        try (SourceCheck source = settings.source().openCheck(settings);
                StateStore stateStore = stateStores.get()) {
            reach(stateStore);
            if (stateStore
                    .serverIdentity()
                    .filter(identity -> source.serverIdentity().equals(Optional.of(identity)))
                    .isPresent()) {
                throw new Refusal(Target.SAME_SERVER);
            }
            List<String> problems = source.problems(stateStores);
            judge(source.unmatched(), settings, stateStore);
            FilterChecks.requireSound(settings, stateStore);
            requireNone(problems);
        } catch (RetriableException e) {
            throw new Refusal(String.valueOf(e.getMessage()), e);
        } catch (Refusal e) {
            // No attempt could begin without the table.
            throw e.blame().isEmpty() ? e : new Refusal(String.valueOf(e.getMessage()), e);
        }
    }

    /** For a job that reads no log. */
    public static void checkNames(SourceSettings settings) {
        try (SourceCheck source = settings.source().openCheck(settings)) {
            requireNone(source.unmatched());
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
