package dev.literatim.sink.sql;

import dev.literatim.connector.ApplicationDatabase;
import dev.literatim.connector.Finding;
import dev.literatim.connector.Formula;
import dev.literatim.schema.Column;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A SQL target as the application's next database. */
record SqlDatabase(SqlTarget target) implements ApplicationDatabase {
    @Override
    public List<String> script(List<Table> tables, List<Finding> findings) {
        try (SqlCopy copy = target.openCopy()) {
            List<String> statements = new ArrayList<>(copy.missingControlTables());
            tables.stream()
                    .map(table -> table.name().database())
                    .distinct()
                    .map(copy.tables()::createSchema)
                    .forEach(statements::add);
            new UnionForecast(copy.session())
                    .merged(tables, findings)
                    .forEach(table -> Finding.collecting(
                            findings,
                            () -> statements.addAll(copy.tables().script(new PhysicalTable(table.name(), table)))));
            return statements;
        }
    }

    @Override
    public boolean isApplications(TableName table) {
        return target.dialect().isApplications(table);
    }

    @Override
    public boolean translates(Formula formula, @Nullable Column generated) {
        return target.dialect().translates(formula, generated);
    }

    @Override
    public Session openCutover() {
        return new SqlCutover(target.connectRecorded());
    }
}
