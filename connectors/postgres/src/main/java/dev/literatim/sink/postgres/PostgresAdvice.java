package dev.literatim.sink.postgres;

import dev.literatim.connector.Finding;
import dev.literatim.encode.Conversion;
import dev.literatim.schema.Collation;
import dev.literatim.schema.Column;
import dev.literatim.schema.DataType;
import dev.literatim.schema.Index;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import dev.literatim.sink.sql.SqlSession;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What an application that moves to PostgreSQL trips over, though every row is right. All tables have been mapped. */
record PostgresAdvice(SqlSession session, PostgresDialect dialect) {
    /** For {@code check}, which passes the tables that the pipeline has yet to take too. */
    List<Finding> beforehand(List<Table> tables, List<Table> newTables) {
        List<Finding> findings = new ArrayList<>();
        missedTables(newTables).ifPresent(findings::add);
        Finding.listing(
                        Finding.Level.NOTE,
                        "Values are converted to the types that these columns have in the target, and refused unless that is exact",
                        tables.stream().flatMap(this::converted),
                        null)
                .ifPresent(findings::add);
        Finding.listing(
                        Finding.Level.NOTE,
                        "These DATETIME columns are taken to be in UTC",
                        tables.stream()
                                .flatMap(table -> table.columns().stream()
                                        .filter(column -> takenForUtc(table, column))
                                        .map(column -> table.name() + "." + column.name())),
                        "If the application writes local times, pass their zone, as in --type 'datetime=timestamptz in Europe/Paris'.")
                .ifPresent(findings::add);
        Set<String> applications = tables.stream()
                .map(Table::name)
                .filter(dialect::isApplications)
                .map(TableName::database)
                .collect(Collectors.toSet());
        Finding.listing(
                        Finding.Level.WARNING,
                        "The application's schema in the target lacks these tables, so the job will make them in its own way",
                        newTables.stream()
                                .map(Table::name)
                                .filter(name -> applications.contains(name.database()) && !dialect.isApplications(name))
                                .map(TableName::toString),
                        "If it has them under other names, pass --rename DB.TABLE=NAME or --lower-case. If it needs none, pass --exclude.")
                .ifPresent(findings::add);
        if (tables.stream()
                        .filter(table -> !dialect.isApplications(table.name()))
                        .anyMatch(this::ignoresCase)
                && !new Citext(session).obtainable()) {
            findings.add(new Finding(
                    Finding.Level.WARNING,
                    "A cut-over needs the extension citext for text that ignores case, and the target's user cannot install it.",
                    "Have an administrator run: " + Citext.INSTALL + "; or pass --case-sensitive to cutover."));
        }
        return findings;
    }

    private Stream<String> converted(Table table) {
        return Stream.ofNullable(dialect.format().premade().get(table.name()))
                .flatMap(made -> table.columns().stream()
                        .flatMap(column -> made
                                .column(column.name())
                                .filter(one -> dialect.format().fits(table.name(), column, one.type()))
                                .stream()))
                .map(column -> table.name() + "." + column.name() + " (" + column.type() + ")");
    }

    private boolean takenForUtc(Table table, Column column) {
        return column.type().base() == DataType.DATETIME
                && dialect.format().premade().containsKey(table.name())
                && dialect.format()
                        .conversion(table.name(), column)
                        .filter(one -> one.kind() == Conversion.Kind.TIMESTAMPTZ && !one.changesMeaning())
                        .isPresent();
    }

    private boolean ignoresCase(Table table) {
        return table.columns().stream()
                .map(column -> column.type().collation())
                .filter(Objects::nonNull)
                .anyMatch(Collation::ignoresCase);
    }

    /**
     * A MySQL database becomes a schema of its name, where an ORM has made its tables in another, most often public.
     */
    private Optional<Finding> missedTables(List<Table> tables) {
        return tables.stream()
                .map(Table::name)
                .collect(Collectors.groupingBy(TableName::database, TreeMap::new, Collectors.toList()))
                .entrySet()
                .stream()
                .flatMap(schema -> session
                        .strings(
                                """
                                SELECT nspname FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
                                WHERE relkind IN ('r', 'p') AND lower(relname) = ANY (?::text[]) AND (nspname = ANY (current_schemas(FALSE)) OR lower(nspname) = lower(?))
                                  AND NOT EXISTS (SELECT FROM pg_class WHERE relnamespace = to_regnamespace(?))
                                GROUP BY 1 HAVING 2 * count(*) > ? ORDER BY 1 LIMIT 1""",
                                schema.getValue().stream()
                                        .map(name -> name.table().toLowerCase(Locale.ROOT))
                                        .toArray(String[]::new),
                                schema.getKey(),
                                dialect.quote(schema.getKey()),
                                schema.getValue().size())
                        .stream()
                        .map(other -> new Finding(
                                Finding.Level.WARNING,
                                "The job will make the tables in the schema %s, though the schema %s has most of them already."
                                        .formatted(schema.getKey(), other),
                                "To load into those, pass --rename DB=" + other
                                        + ", where DB is the source's database.")))
                .findFirst();
    }

    /** As {@link Finishing#gaps}. */
    List<Finding> gaps(List<Table> applications, List<Table> others) {
        Set<String> schemas =
                applications.stream().map(table -> table.name().database()).collect(Collectors.toSet());
        if (schemas.isEmpty()) {
            return List.of();
        }
        List<Finding> findings = new ArrayList<>(new PostgresCounter(session, dialect).unmoved(schemas));
        Finding.listing(
                        Finding.Level.WARNING,
                        "The job has made these tables in the application's schema, which lacked them or lost them to a DROP on the source",
                        others.stream()
                                .map(Table::name)
                                .filter(name -> schemas.contains(name.database()))
                                .map(TableName::toString),
                        "Give them the types, constraints and triggers that the application expects.")
                .ifPresent(findings::add);
        Finding.listing(
                        Finding.Level.MANUAL,
                        "The rows of the materialized views",
                        session
                                .strings(
                                        "SELECT format('%I.%I', schemaname, matviewname) FROM pg_matviews WHERE schemaname = ANY (?::text[]) ORDER BY 1",
                                        (Object) schemas.stream()
                                                .map(dialect::adapt)
                                                .toArray(String[]::new))
                                .stream(),
                        "For each, run REFRESH MATERIALIZED VIEW.")
                .ifPresent(findings::add);
        return findings;
    }

    /** For the tables that the job has made. */
    List<Finding> afterCutover(List<Table> tables, boolean caseSensitive) {
        List<Finding> findings = new ArrayList<>();
        Citext citext = new Citext(session);
        List<String> path = Stream.concat(
                        tables.stream().map(table -> dialect.quote(table.name().database())), citext.schema().stream())
                .filter(schema -> !Set.of("\"public\"", "public", "pg_catalog").contains(schema))
                .distinct()
                .toList();
        if (!path.isEmpty() && !tables.isEmpty()) {
            findings.add(new Finding(
                    Finding.Level.MANUAL,
                    "The application's search_path, without which it finds nothing in " + String.join(", ", path) + ".",
                    "ALTER ROLE its_user SET search_path = " + String.join(", ", path) + ", public;"));
        }
        Finding.listing(
                        Finding.Level.NOTE,
                        "These names have capitals, so PostgreSQL finds them only in double quotes",
                        tables.stream()
                                .flatMap(table -> Stream.concat(
                                        Stream.of(table.name())
                                                .filter(name -> hasCapitals(name.toString()))
                                                .map(TableName::toString),
                                        table.columns().stream()
                                                .filter(column -> hasCapitals(column.name()))
                                                .map(column -> table.name() + "." + column.name()))),
                        "If the application does not quote them, rename them, or copy with --lower-case.")
                .ifPresent(findings::add);
        Finding.listing(
                        Finding.Level.WARNING,
                        "These B-tree indexes refuse a new value of over about 2,700 bytes, which the source takes",
                        tables.stream().flatMap(this::tightIndexes),
                        "Where such values can come, put an index USING hash in its place, and for a unique one also an index over md5() of the value.")
                .ifPresent(findings::add);
        if (caseSensitive || tables.stream().noneMatch(this::ignoresCase)) {
            return findings;
        }
        findings.add(new Finding(
                Finding.Level.NOTE,
                "Text whose case the source ignores has the type citext. It minds accents and spaces at the end, and case too beside a parameter of the type text or varchar.",
                "With JDBC, add stringtype=unspecified to the URL."));
        if (!citext.foldsAllLetters()) {
            findings.add(new Finding(
                    Finding.Level.WARNING,
                    "The target's database has the locale C, under which only the letters A to Z have a case to ignore.",
                    "If other letters matter, copy into a database with another LC_CTYPE, such as C.UTF-8."));
        }
        return findings;
    }

    private Stream<String> tightIndexes(Table table) {
        String[] columns = table.indexes().stream()
                .filter(Index::ordinary)
                .flatMap(index -> table.columnsOf(index).stream())
                .filter(column -> PostgresIndex.tooLongIn(column.type()))
                .map(dialect::adapt)
                .toArray(String[]::new);
        return columns.length == 0
                ? Stream.empty()
                : session.strings("""
                SELECT indexrelid::regclass::text FROM pg_index JOIN pg_class c ON c.oid = indexrelid JOIN pg_am m ON m.oid = relam
                WHERE indrelid = to_regclass(?) AND amname = 'btree'
                  AND EXISTS (SELECT FROM pg_attribute WHERE attrelid = indrelid AND attnum = ANY (indkey) AND attname = ANY (?::text[])) ORDER BY 1""", dialect.quote(table.name()), columns).stream();
    }

    private static boolean hasCapitals(String name) {
        return name.matches("(?s).*[A-Z].*");
    }
}
