package dev.literatim.sink.postgres;

import dev.literatim.sink.sql.SqlSession;
import java.util.Optional;

/** The extension whose type compares text without regard to case. */
record Citext(SqlSession session) {
    /**
     * Its operators are found by the search path, and without them its values compare as plain text, in silence. Only
     * the catalog's schema is on every path.
     */
    static final String INSTALL = "CREATE EXTENSION IF NOT EXISTS citext SCHEMA pg_catalog";

    /** Where it is installed, quoted. */
    Optional<String> schema() {
        return session
                .strings("SELECT extnamespace::regnamespace::text FROM pg_extension WHERE extname = 'citext'")
                .stream()
                .findFirst();
    }

    /** Empty if it is installed. */
    Optional<String> installation() {
        return schema().isPresent() ? Optional.empty() : Optional.of(INSTALL);
    }

    /** From PostgreSQL 13 on, whoever may create in the database may install it. */
    boolean obtainable() {
        return schema().isPresent() || !session.strings("""
                        SELECT 1 FROM pg_available_extensions WHERE name = 'citext' AND (current_setting('is_superuser') = 'on'
                          OR (current_setting('server_version_num')::int >= 130000 AND has_database_privilege(current_database(), 'CREATE')))""").isEmpty();
    }

    /** It folds by the database's locale, which for C knows only the letters of ASCII. */
    boolean foldsAllLetters() {
        return !session.strings(
                        "SELECT 1 WHERE CASE current_setting('server_encoding') WHEN 'UTF8' THEN lower(chr(201)) = chr(233) ELSE TRUE END")
                .isEmpty();
    }
}
