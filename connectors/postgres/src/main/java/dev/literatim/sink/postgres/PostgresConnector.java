package dev.literatim.sink.postgres;

import dev.literatim.config.OptionGroup;
import dev.literatim.connector.Target;
import dev.literatim.connector.TargetConnector;
import dev.literatim.connector.TargetSpec;
import dev.literatim.mapping.Shaping;
import dev.literatim.sink.sql.SqlOptions;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Copies into PostgreSQL. */
public final class PostgresConnector implements TargetConnector {
    @Override
    public List<String> schemes() {
        return List.of("postgresql", "postgres");
    }

    @Override
    public String urlForms() {
        return "postgresql://user:password@host/database";
    }

    @Override
    public List<Class<? extends OptionGroup>> options() {
        return List.of(SqlOptions.class, PostgresOptions.class);
    }

    @Override
    public Target target(TargetSpec spec) {
        return SqlOptions.target(
                spec,
                5432,
                spec.options().get(PostgresOptions.class).dialect(spec.mapping().naming()));
    }

    @Override
    public Map<String, Object> recordedOptions(TargetSpec spec) {
        return spec.options().get(PostgresOptions.class).recorded();
    }

    @Override
    public Optional<String> obstacleTo(Shaping.Rule rule, TargetSpec spec) {
        return Optional.empty();
    }
}
