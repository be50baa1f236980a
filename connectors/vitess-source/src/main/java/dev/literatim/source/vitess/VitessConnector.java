package dev.literatim.source.vitess;

import dev.literatim.capture.Source;
import dev.literatim.capture.SourceConnector;
import dev.literatim.capture.SourceSettings;
import dev.literatim.config.ConnectorOptions;
import dev.literatim.config.Endpoint;
import dev.literatim.config.OptionGroup;
import dev.literatim.config.Password;
import dev.literatim.config.UsageError;
import dev.literatim.connector.Target;
import dev.literatim.follow.OnDrop;
import dev.literatim.mapping.Shaping;
import java.util.List;
import java.util.Map;

/** Reads a Vitess keyspace through vtgate. */
public final class VitessConnector implements SourceConnector {
    @Override
    public List<String> schemes() {
        return List.of("vitess");
    }

    @Override
    public String urlForms() {
        return "vitess://user:password@host:port/keyspace";
    }

    @Override
    public List<Class<? extends OptionGroup>> options() {
        return List.of(VitessOptions.class);
    }

    @Override
    public Endpoint parse(String url, Password password) {
        Endpoint gateway = Endpoint.parseService("--source", url, 15_991, password);
        if (gateway.database().isEmpty()) {
            throw new UsageError(
                    "--source names no keyspace. Write it as vitess://user:password@host:port/keyspace, with vtgate's gRPC port.");
        }
        return gateway;
    }

    @Override
    public Source source(ConnectorOptions options) {
        return options.get(VitessOptions.class).source();
    }

    @Override
    public boolean copiesExactly() {
        return false;
    }

    @Override
    public void requireSupported(SourceSettings settings, Target target) {
        if (target.writers() > 1
                || settings.policy().onDrop() != OnDrop.FOLLOW
                || settings.startup().from() != null) {
            throw new UsageError("--writers, --on-drop and --from do not apply to a vitess:// source.");
        }
        if (target.mapping().shapingRules().contains(Shaping.Rule.HISTORY)) {
            throw new UsageError(
                    "--history needs a MySQL or MariaDB source. The commits of Vitess's shards have no common order, so no one moment could be read from it.");
        }
    }

    @Override
    public Map<String, Object> recordedOptions(ConnectorOptions options) {
        return Map.of("--shard-keys", options.get(VitessOptions.class).source().keys());
    }
}
