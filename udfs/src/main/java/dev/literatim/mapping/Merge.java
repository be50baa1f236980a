package dev.literatim.mapping;

import dev.literatim.schema.TableName;
import java.io.Serializable;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Puts the rows of many tables, its shards, into one.
 *
 * @param into its table is {@code *} if each shard goes to the table of its own name
 */
public record Merge(TablePattern shards, TableName into) implements Serializable {
    /** Says which shard a row is from, unless the user has chosen another name. */
    public static final String USUAL_SHARD_NAME = "{db}.{table}";

    /** From {@code shards=db.table}. Throws {@link IllegalArgumentException} with a message for the user. */
    public static Merge parse(String text, String database) {
        String[] halves = text.split("=", 2);
        List<String> into = Naming.Rename.parts(halves.length < 2 ? "" : halves[1]);
        if (into.size() != 2
                || into.contains("")
                || into.get(0).matches("(?s).*[*?].*")
                || into.get(1).matches("(?s).+[*?].*|.*[*?].+|\\?")) {
            throw new IllegalArgumentException(
                    "write it as PATTERN=DB.TABLE, such as 'shop_*.orders=shop.orders', or as 'shop_*.*=shop.*' for every table");
        }
        return new Merge(TablePattern.parse(halves[0], database), new TableName(into.get(0), into.get(1)));
    }

    /** Throws {@link IllegalArgumentException} with a message for the user. */
    public static String shardName(String text) {
        String plain = text.replace("{db}", "").replace("{table}", "");
        if (text.isEmpty() || !text.equals(text.strip()) || plain.matches("(?s).*[{}\\p{Cntrl}].*")) {
            throw new IllegalArgumentException(
                    "give a name such as eu, in which {db} and {table} may stand for the source's names");
        }
        return text;
    }

    static String shard(String template, TableName table) {
        return Pattern.compile("\\{(db|table)}")
                .matcher(template)
                .replaceAll(found ->
                        Matcher.quoteReplacement(found.group(1).equals("db") ? table.database() : table.table()));
    }

    @Override
    public String toString() {
        return shards + "=" + into;
    }
}
