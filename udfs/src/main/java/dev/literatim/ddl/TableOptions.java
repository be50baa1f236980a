package dev.literatim.ddl;

import java.util.Set;

/** Reads the options that follow a table's columns. Few of them bear on its rows. */
final class TableOptions {
    /** These may go without an equals sign. */
    private static final Set<String> KNOWN = Set.of(
            "AUTOEXTEND_SIZE",
            "AUTO_INCREMENT",
            "AVG_ROW_LENGTH",
            "CHECKSUM",
            "COMMENT",
            "COMPRESSION",
            "CONNECTION",
            "DELAY_KEY_WRITE",
            "ENCRYPTION",
            "ENGINE_ATTRIBUTE",
            "INSERT_METHOD",
            "KEY_BLOCK_SIZE",
            "MAX_ROWS",
            "MIN_ROWS",
            "PACK_KEYS",
            "PAGE_CHECKSUM",
            "PASSWORD",
            "ROW_FORMAT",
            "SECONDARY_ENGINE",
            "SECONDARY_ENGINE_ATTRIBUTE",
            "STATS_AUTO_RECALC",
            "STATS_PERSISTENT",
            "STATS_SAMPLE_PAGES",
            "STORAGE",
            "TABLESPACE",
            "TABLE_CHECKSUM",
            "TRANSACTIONAL",
            "ALGORITHM",
            "LOCK");

    private TableOptions() {}

    /** Takes one option, if one comes next. */
    static boolean accept(Tokens in, Edits edits) {
        if (in.accept("DEFAULT") || in.atAny("CHARACTER", "CHAR", "CHARSET", "COLLATE")) {
            return edits.collation.accept(in);
        }
        if (in.accept("ENGINE", "STORAGE ENGINE")) {
            in.accept("=");
            edits.engine = in.setting()
                    .replaceFirst("^heap$", "memory")
                    .replaceFirst("^innobase$", "innodb")
                    .replaceFirst("^maria$", "aria");
        } else if (in.accept("WITH SYSTEM VERSIONING")) {
            edits.versioned = true;
        } else if (in.accept("UNION", "SEQUENCE")) {
            edits.unlogged = "its rows come from elsewhere";
            skipValue(in);
        } else if (in.accept("DATA DIRECTORY", "INDEX DIRECTORY")) {
            skipValue(in);
        } else if (KNOWN.contains(in.keyword())
                || (in.peek(0).isName() && in.peek(1).keyword().equals("="))) {
            in.next();
            skipValue(in);
        } else {
            return in.accept("START TRANSACTION");
        }
        return true;
    }

    private static void skipValue(Tokens in) {
        in.accept("=");
        in.skip();
    }
}
