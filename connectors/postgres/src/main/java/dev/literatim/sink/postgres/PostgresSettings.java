package dev.literatim.sink.postgres;

import static java.util.stream.Collectors.joining;

import dev.literatim.sink.sql.SqlSession;
import java.util.List;

/** Pins the session's settings on which the job's statements depend, whatever the server, database or role has set. */
final class PostgresSettings {
    private static final List<String> EVERYWHERE = List.of(
            "statement_timeout = 0",
            "lock_timeout = 0",
            "idle_in_transaction_session_timeout = 0",
            "timezone = 'UTC'",
            "standard_conforming_strings = on",
            "intervalstyle = postgres",
            "extra_float_digits = 3",
            "bytea_output = hex",
            "array_nulls = on",
            "quote_all_identifiers = off",
            "default_transaction_isolation = 'read committed'",
            // Our statements find rows by their keys. Plans that scan a whole table, or compile first, never pay.
            "enable_seqscan = off",
            "enable_indexscan = on",
            "enable_tidscan = on",
            "jit = off",
            // Planning the look at a table before each commit would take ten times as long as running it.
            "plan_cache_mode = force_generic_plan");

    private static final String IN_LATER_VERSIONS =
            "SELECT set_config(name, '0', false) FROM unnest(ARRAY['idle_session_timeout', 'transaction_timeout']) name WHERE current_setting(name, true) <> '0'";

    /** The rest of the path stays, since PostGIS and the user's triggers need it. The catalog is first unless named. */
    private static final String CATALOG_FIRST =
            "SELECT pg_catalog.set_config('search_path', 'pg_catalog, ' || path, false) FROM pg_catalog.current_setting('search_path') path WHERE path ILIKE '%pg_catalog%'";

    private PostgresSettings() {}

    static void pin(SqlSession session) {
        session.execute(
                "take the job's settings",
                EVERYWHERE.stream().collect(joining("; SET ", "SET ", "; ")) + CATALOG_FIRST + "; "
                        + IN_LATER_VERSIONS);
    }
}
