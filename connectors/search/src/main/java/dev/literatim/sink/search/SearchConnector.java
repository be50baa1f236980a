package dev.literatim.sink.search;

import dev.literatim.config.JsonOptions;
import dev.literatim.config.OptionGroup;
import dev.literatim.connector.Target;
import dev.literatim.connector.TargetConnector;
import dev.literatim.connector.TargetSpec;
import dev.literatim.documents.DocumentFormat;
import dev.literatim.mapping.Shaping;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Copies into Elasticsearch or OpenSearch. */
public final class SearchConnector implements TargetConnector {
    @Override
    public List<String> schemes() {
        return List.of("elasticsearch", "opensearch");
    }

    @Override
    public String urlForms() {
        return "elasticsearch://host, opensearch://host";
    }

    @Override
    public List<Class<? extends OptionGroup>> options() {
        return List.of(JsonOptions.class, SearchOptions.class);
    }

    @Override
    public Target target(TargetSpec spec) {
        SearchOptions options = spec.options().get(SearchOptions.class);
        return new SearchTarget(
                options.cluster(spec.url(), spec.password().get()),
                format(spec),
                spec.mapping(),
                spec.pipeline(),
                spec.overwrite(),
                options.trustsPipelines());
    }

    @Override
    public Map<String, Object> recordedOptions(TargetSpec spec) {
        DocumentFormat format = format(spec);
        return Map.of(
                "--nest and --embed",
                format.relations(),
                "--large-numbers",
                format.cells().largeNumbers());
    }

    @Override
    public Optional<String> obstacleTo(Shaping.Rule rule, TargetSpec spec) {
        return Optional.empty();
    }

    private static DocumentFormat format(TargetSpec spec) {
        return spec.options()
                .get(SearchOptions.class)
                .format(
                        spec.options().get(JsonOptions.class).cells(),
                        spec.mapping().naming(),
                        spec.database());
    }
}
