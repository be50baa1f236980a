package dev.literatim.sink.sql;

import static java.util.stream.Collectors.joining;

import dev.literatim.schema.Refusal;
import dev.literatim.schema.TableName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Brings the control tables into being, and issues no DDL at all when they are as they should be. */
final class ControlSchema {
    private final SqlSession session;
    private final TargetTables tables;
    private final String schema;

    ControlSchema(SqlSession session, TargetTables tables, String schema) {
        this.session = session;
        this.tables = tables;
        this.schema = schema;
    }

    boolean exists() {
        return missing().stream().noneMatch(sql -> sql.startsWith("CREATE"));
    }

    List<String> missing() {
        return missing(columnTypes());
    }

    /** The ways in which the control tables would not keep what commits with the rows. */
    List<SchemaMismatch> mismatches() {
        return session
                .inspector()
                .read(Stream.of(ControlTable.values())
                        .map(table -> table.in(schema))
                        .toList())
                .values()
                .stream()
                .flatMap(table -> table.peculiarities().stream())
                .filter(SchemaMismatch::inDefinition)
                .toList();
    }

    void ensure() {
        List<String> statements = missing();
        for (int i = 0; i < statements.size(); i++) {
            try {
                String statement = statements.get(i);
                session.lockRetry().repeating(() -> session.execute(statement));
                session.commit();
            } catch (SqlSession.Rejected rejected) {
                session.rollBack();
                // Another pipeline's first run may have been making the same tables.
                if (missing().contains(statements.get(i))) {
                    throw refusal(rejected, statements.subList(i, statements.size()));
                }
            }
        }
    }

    private static Refusal refusal(SqlSession.Rejected rejected, List<String> statements) {
        boolean creating = statements.get(0).startsWith("CREATE");
        return new Refusal(
                (creating
                                ? "The target will not create the control tables: "
                                : "The control tables have columns too narrow for a position or a schema, and the target will not widen them: ")
                        + rejected.answer() + "\nHave these statements run there"
                        + (creating
                                ? ", or name a schema that this user may create tables in with --control-schema"
                                : "")
                        + ":\n"
                        + statements.stream().map(sql -> sql + ";").collect(joining("\n")),
                rejected);
    }

    private Map<List<String>, String> columnTypes() {
        Map<List<String>, String> types = new HashMap<>();
        session.query(
                        "SELECT table_name, column_name, data_type FROM information_schema.columns WHERE table_schema = ? AND table_name LIKE 'literatim%'",
                        row -> Map.entry(List.of(row.getString(1), row.getString(2)), row.getString(3)),
                        session.dialect().adapt(schema))
                .forEach(entry -> types.put(entry.getKey(), entry.getValue()));
        return types;
    }

    private List<String> missing(Map<List<String>, String> types) {
        Dialect dialect = session.dialect();
        List<String> statements = new ArrayList<>();
        if (types.isEmpty() && !tables.schemaExists(schema)) {
            statements.add(tables.createSchema(schema));
        }
        for (ControlTable table : ControlTable.values()) {
            TableName name = table.in(schema);
            if (!types.containsKey(List.of(name.table(), "pipeline"))) {
                statements.add(table.definition(schema, dialect));
                continue;
            }
            for (ControlTable.Column column : table.columns()) {
                boolean unbounded = column.type() == ControlTable.Type.TEXT || column.type() == ControlTable.Type.BYTES;
                if (unbounded
                        && !dialect.controlType(column.type())
                                .equalsIgnoreCase(types.get(List.of(name.table(), column.name())))) {
                    statements.add(tables.widen(name, column));
                }
            }
        }
        return statements;
    }
}
