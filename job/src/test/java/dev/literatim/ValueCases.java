package dev.literatim;

import dev.literatim.testbed.Flavor;
import dev.literatim.testbed.SqlCase;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;

/** The cases about values, each with the name of a database of its own. */
public final class ValueCases {
    private final Map<String, SqlCase> databases = new TreeMap<>();

    public ValueCases(Rig rig) throws IOException {
        all().forEach(one -> databases.put("%s_%02d".formatted(rig.database, databases.size()), one));
    }

    /** Those that MySQL 8.4 takes with its usual settings, and that any target must hold. */
    public static List<SqlCase> all() throws IOException {
        return SqlCase.all(Servers.PROJECT).stream()
                .filter(one -> one.name().startsWith("values/")
                        && one.appliesTo(Flavor.MYSQL84, Flavor.MYSQL84)
                        && one.company().equals("default settings"))
                .toList();
    }

    public void each(BiConsumer<String, SqlCase> work) {
        databases.forEach(work);
    }
}
