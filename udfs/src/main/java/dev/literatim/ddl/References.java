package dev.literatim.ddl;

import dev.literatim.schema.TableName;
import java.util.BitSet;
import java.util.LinkedHashSet;
import java.util.Set;

/**
 * What a statement reads and calls. A view or a stored function can write to tables that the text does not name.
 *
 * @param read the tables and views that it selects from
 * @param called in upper case, each word that stands before a bracket and may be a stored function's name. It is empty
 *     text for a quoted or qualified name, which is one for certain
 */
public record References(Set<TableName> read, Set<String> called) {
    private static final Set<String> BEGIN_TABLES = Set.of("FROM", "JOIN", "STRAIGHT_JOIN");
    private static final Set<String> END_TABLES =
            Set.of("WHERE", "GROUP", "HAVING", "ORDER", "LIMIT", "UNION", "WINDOW", "SET", "DUPLICATE", "SELECT");
    private static final Set<String> NO_TABLE = Set.of("DUAL", "SELECT", "WITH", "VALUES", "LATERAL");

    /** Stands among the called words for a function that is certain to be a stored one. */
    static final String STORED = "";

    /** Reads the rest of a statement. */
    static References of(Tokens in) {
        References found = new References(new LinkedHashSet<>(), new LinkedHashSet<>());
        // The depths of brackets that hold a query, and of those within a list of tables.
        BitSet queries = new BitSet();
        BitSet tables = new BitSet();
        queries.set(Math.max(0, in.depth()));
        boolean tableNext = false;
        boolean qualified = false;
        while (!in.atEnd()) {
            if (tableNext && in.peek(0).isName() && !NO_TABLE.contains(in.keyword())) {
                found.read.add(in.tableName());
                tableNext = false;
                continue;
            }
            Token token = in.next();
            String word = token.keyword();
            int depth = Math.max(0, in.depth());
            if (token.isName() && in.at("(")) {
                found.called.add(qualified ? STORED : word);
            }
            qualified = word.equals(".");
            if (word.equals("(")) {
                queries.clear(depth);
                tables.set(depth, tableNext);
            } else if (word.equals("TABLE")
                    || (BEGIN_TABLES.contains(word) && (queries.get(depth) || tables.get(depth)))) {
                tables.set(depth);
                tableNext = true;
            } else {
                queries.set(depth, queries.get(depth) || word.equals("SELECT"));
                tables.set(depth, tables.get(depth) && !END_TABLES.contains(word));
                tableNext = word.equals(",") && tables.get(depth);
            }
        }
        return found;
    }
}
