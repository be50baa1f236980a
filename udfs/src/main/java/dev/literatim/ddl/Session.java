package dev.literatim.ddl;

import dev.literatim.schema.CharacterSets;
import dev.literatim.schema.Collation;
import dev.literatim.schema.ServerVersion;
import org.jspecify.annotations.Nullable;

/**
 * The settings under which the server ran a statement.
 *
 * @param database the default database; empty if there was none
 * @param sqlMode the server's own bit mask
 * @param clientCharset the character set of the statement's bytes
 * @param connectionCharset the character set that string literals were converted to
 * @param serverCollation the default for a new database
 * @param utf8mb4Collation MySQL 8's {@code default_collation_for_utf8mb4}, where the log states it
 * @param timeZone as the server spells it, such as {@code +02:00} or {@code SYSTEM}; null if not stated
 * @param foldsNames database and table names are turned to lower case ({@code lower_case_table_names})
 */
public record Session(
        ServerVersion server,
        CharacterSets charsets,
        String database,
        long sqlMode,
        String clientCharset,
        String connectionCharset,
        Collation serverCollation,
        @Nullable Collation utf8mb4Collation,
        @Nullable String timeZone,
        boolean explicitTimestampDefaults,
        boolean foldsNames) {}
