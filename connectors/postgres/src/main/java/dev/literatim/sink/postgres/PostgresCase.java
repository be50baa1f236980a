package dev.literatim.sink.postgres;

import static java.util.stream.Collectors.joining;

import dev.literatim.connector.Finishing;
import dev.literatim.encode.PostgresType;
import dev.literatim.encode.PremadeColumn;
import dev.literatim.encode.PremadeTable;
import dev.literatim.schema.Column;
import dev.literatim.schema.DataType;
import dev.literatim.schema.Table;
import dev.literatim.sink.sql.SqlSession;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Gives columns the type citext. A collation that ignores case would be closer to MySQL's, but before PostgreSQL 18 it
 * breaks LIKE. The rows stay where they are, and only the indexes are built again.
 */
record PostgresCase(SqlSession session, PostgresDialect dialect, Table table) {
    /** A column whose type or collation the user has chosen stays as it is. */
    List<Finishing.Way> ways(List<Column> candidates) {
        Map<String, Reshaping.Attribute> present =
                candidates.isEmpty() ? Map.of() : Reshaping.attributes(session, table.name());
        Map<Column, PostgresType> types = new LinkedHashMap<>();
        for (Column column : candidates) {
            Reshaping.Attribute attribute = present.get(dialect.quote(column));
            if (attribute != null
                    && attribute.type().matches("text|character varying.*")
                    && attribute.collation().isEmpty()
                    && dialect.format().conversion(table.name(), column).isEmpty()) {
                types.put(column, PostgresType.parse(attribute.type()));
            }
        }
        if (types.isEmpty()) {
            return List.of();
        }
        Citext citext = new Citext(session);
        String type = citext.schema().orElse("pg_catalog") + ".citext";
        List<String> statements = new ArrayList<>(citext.installation().stream().toList());
        statements.addAll(new PostgresIndexes(session, dialect)
                .remaking(
                        table.name(),
                        PostgresIndex.of(dialect, table),
                        PostgresIndex.of(withCitext(types.keySet()), table),
                        types.entrySet().stream()
                                .map(column -> retyping(column.getKey(), column.getValue(), type))
                                .collect(joining(", ", "ALTER TABLE " + dialect.quote(table.name()) + " ", ""))));
        return List.of(new Finishing.Way(statements, null, work -> {
            Dependents dependents = new Dependents(new PostgresAccess(session, dialect), table.name())
                    .ofColumns(types.keySet().stream().map(dialect::quote).toList());
            dependents.drop();
            work.run();
            dependents.create();
            dependents.complete();
        }));
    }

    /** The new type has no length of its own. */
    private String retyping(Column column, PostgresType former, String type) {
        String name = dialect.quote(column);
        return "ALTER COLUMN " + name + " TYPE " + type
                + (former.isLimited() && column.type().family() == DataType.Family.TEXT
                        ? ", ADD CONSTRAINT " + PostgresChecks.name(dialect, column.name()) + " CHECK (char_length("
                                + name + ") <= " + former.length() + ")"
                        : "");
    }

    private PostgresDialect withCitext(Set<Column> columns) {
        Stream<PremadeColumn> others = Stream.ofNullable(
                        dialect.format().premade().get(table.name()))
                .flatMap(made -> made.columns().stream());
        return dialect.into(List.of(new PremadeTable(
                table.name(),
                false,
                Stream.concat(columns.stream().map(column -> PremadeColumn.of(column, "citext", null, false)), others)
                        .toList())));
    }
}
