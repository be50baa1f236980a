package dev.literatim.sink.iceberg;

import dev.literatim.config.DatesAsTextOption;
import dev.literatim.config.OptionGroup;
import dev.literatim.config.UsageError;
import dev.literatim.connector.InitialRows;
import dev.literatim.connector.Target;
import dev.literatim.connector.TargetConnector;
import dev.literatim.connector.TargetSpec;
import dev.literatim.mapping.Shaping;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Writes tables to Apache Iceberg. It is loaded at every start, and so must not touch Iceberg's own classes. */
public final class IcebergConnector implements TargetConnector {
    @Override
    public List<String> schemes() {
        return List.of("iceberg");
    }

    @Override
    public String urlForms() {
        return "iceberg:///folder";
    }

    @Override
    public List<Class<? extends OptionGroup>> options() {
        return List.of(IcebergOptions.class, DatesAsTextOption.class);
    }

    @Override
    public Target target(TargetSpec spec) {
        if (getClass().getResource("/org/apache/iceberg/Table.class") == null) {
            throw new UsageError(
                    "An iceberg:// target needs Iceberg's libraries, which are in the folder iceberg beside literatim.jar. Put them on the job's class path.");
        }
        IcebergOptions options = spec.options().get(IcebergOptions.class);
        return new IcebergTarget(
                LakeAddress.parse(spec.url(), options.properties()),
                new IcebergFormat(
                        spec.options().get(DatesAsTextOption.class).given(), options.layouts(spec.database())),
                spec.mapping(),
                spec.pipeline(),
                options.commitInterval(),
                spec.overwrite(),
                spec.rows() == InitialRows.EXACT);
    }

    @Override
    public Map<String, Object> recordedOptions(TargetSpec spec) {
        Map<String, Object> recorded =
                new HashMap<>(spec.options().get(IcebergOptions.class).recorded());
        recorded.put(
                "--dates-as-text", spec.options().get(DatesAsTextOption.class).given());
        return recorded;
    }

    @Override
    public boolean takesPassword() {
        return false;
    }

    @Override
    public Optional<String> obstacleTo(Shaping.Rule rule, TargetSpec spec) {
        return Optional.empty();
    }
}
