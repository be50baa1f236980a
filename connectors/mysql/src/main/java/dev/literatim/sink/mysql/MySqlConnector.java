package dev.literatim.sink.mysql;

import dev.literatim.config.JsonAsTextOption;
import dev.literatim.config.OptionGroup;
import dev.literatim.connector.Target;
import dev.literatim.connector.TargetConnector;
import dev.literatim.connector.TargetSpec;
import dev.literatim.encode.MySqlFormat;
import dev.literatim.mapping.Shaping;
import dev.literatim.sink.sql.SqlOptions;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Copies into MySQL or MariaDB. */
public final class MySqlConnector implements TargetConnector {
    @Override
    public List<String> schemes() {
        return List.of("mysql", "mariadb");
    }

    @Override
    public String urlForms() {
        return "mysql://user:password@host";
    }

    @Override
    public List<Class<? extends OptionGroup>> options() {
        return List.of(SqlOptions.class, JsonAsTextOption.class);
    }

    @Override
    public Target target(TargetSpec spec) {
        return SqlOptions.target(spec, 3306, new MySqlDialect(new MySqlFormat(!jsonAsText(spec))));
    }

    @Override
    public Map<String, Object> recordedOptions(TargetSpec spec) {
        return Map.of("--json-as-text", jsonAsText(spec));
    }

    private static boolean jsonAsText(TargetSpec spec) {
        return spec.options().get(JsonAsTextOption.class).given();
    }

    @Override
    public Optional<String> obstacleTo(Shaping.Rule rule, TargetSpec spec) {
        return Optional.empty();
    }
}
