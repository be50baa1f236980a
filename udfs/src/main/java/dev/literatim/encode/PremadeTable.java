package dev.literatim.encode;

import dev.literatim.schema.TableName;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;

/**
 * A table that was in the target before the pipeline, and whose definition bears on what the job does. All names are
 * the target's.
 *
 * @param application it is part of an application's own schema, and so keeps its definition
 * @param columns those whose types are not the job's own or wider ones
 */
public record PremadeTable(TableName name, boolean application, List<PremadeColumn> columns) implements Serializable {
    public Optional<PremadeColumn> column(String column) {
        return columns.stream().filter(one -> one.name().equals(column)).findFirst();
    }

    public PremadeTable withName(TableName changed) {
        return new PremadeTable(changed, application, columns);
    }

    public PremadeTable withColumns(List<PremadeColumn> changed) {
        return new PremadeTable(name, application, changed);
    }
}
