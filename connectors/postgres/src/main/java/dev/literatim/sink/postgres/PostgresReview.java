package dev.literatim.sink.postgres;

import dev.literatim.connector.Finding;
import dev.literatim.schema.Table;
import dev.literatim.sink.sql.SqlCopy;
import dev.literatim.sink.sql.SqlReview;
import dev.literatim.sink.sql.SqlSession;
import java.util.List;
import java.util.Set;

/** Checks a PostgreSQL server's settings, the user's privileges, and the names that it is to hold. */
final class PostgresReview {
    private final PostgresDialect dialect;
    private final SqlReview review;
    private final SqlCopy copy;
    private final SqlSession session;
    private final List<Finding> findings;

    PostgresReview(PostgresDialect dialect, SqlReview review) {
        this.dialect = dialect;
        this.review = review;
        copy = review.copy();
        session = copy.session();
        findings = review.findings();
    }

    void run(Set<String> schemas, List<Table> tables) {
        server(schemas);
        tables.forEach(this::names);
    }

    private void names(Table table) {
        Finding.collecting(findings, () -> dialect.requireFit(table.name(), List.of()));
        table.columns().forEach(column -> Finding.collecting(findings, () -> dialect.requireFit(table.name(), column)));
    }

    private void server(Set<String> schemas) {
        String user = dialect.quote(session.strings("SELECT current_user").get(0));
        if (review.holds("SELECT current_setting('transaction_read_only') = 'on'")) {
            review.problem(
                    "The target is read-only.",
                    "Name the primary in --target, or: ALTER ROLE " + user
                            + " SET default_transaction_read_only = off;");
        }
        if (!review.holds("SELECT current_setting('server_encoding') = 'UTF8'")) {
            findings.add(new Finding(
                    Finding.Level.WARNING,
                    "The target's database is not in UTF8, so it may refuse some text.",
                    "CREATE DATABASE name ENCODING 'UTF8' TEMPLATE template0;"));
        }
        List<String> absent = schemas.stream()
                .filter(schema -> !copy.tables().schemaExists(schema))
                .toList();
        if (!absent.isEmpty() && !review.holds("SELECT has_database_privilege(current_database(), 'CREATE')")) {
            review.problem(
                    "The target's user may not create the schemas " + String.join(", ", absent) + ".",
                    "GRANT CREATE ON DATABASE "
                            + dialect.quote(
                                    session.strings("SELECT current_database()").get(0)) + " TO " + user + ";");
        }
        for (String schema : schemas) {
            if (!absent.contains(schema)
                    && !review.holds(
                            "SELECT has_schema_privilege(?, 'CREATE') AND has_schema_privilege(?, 'USAGE')",
                            dialect.adapt(schema),
                            dialect.adapt(schema))) {
                review.withoutDdl(
                        schema,
                        "The target's user may not create tables in the schema " + schema + ".",
                        "GRANT USAGE, CREATE ON SCHEMA " + dialect.quote(schema) + " TO " + user + ";");
            }
        }
    }
}
