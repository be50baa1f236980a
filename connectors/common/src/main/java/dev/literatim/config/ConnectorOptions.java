package dev.literatim.config;

import static java.util.Objects.requireNonNull;

import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Stream;

/** The options of all connectors, which the command line fills in. */
public final class ConnectorOptions {
    private final Map<Class<? extends OptionGroup>, OptionGroup> groups = new LinkedHashMap<>();

    public ConnectorOptions(Stream<Class<? extends OptionGroup>> types) {
        types.forEach(type -> groups.computeIfAbsent(type, ConnectorOptions::defaults));
    }

    private static OptionGroup defaults(Class<? extends OptionGroup> type) {
        try {
            return type.getConstructor().newInstance();
        } catch (ReflectiveOperationException e) {
            throw new IllegalArgumentException(type + " needs a public constructor without parameters", e);
        }
    }

    public Collection<OptionGroup> groups() {
        return groups.values();
    }

    public <T extends OptionGroup> T get(Class<T> type) {
        return type.cast(requireNonNull(groups.get(type), type.getName()));
    }

    /** Refuses the options of every group but these. */
    public void requireOnly(Collection<Class<? extends OptionGroup>> used) {
        groups.values().stream()
                .filter(group -> !used.contains(group.getClass()))
                .forEach(OptionGroup::requireDefaults);
    }
}
