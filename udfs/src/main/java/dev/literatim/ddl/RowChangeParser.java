package dev.literatim.ddl;

import dev.literatim.schema.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Finds the tables that a statement which changes rows may write to. It would rather name one too many. */
final class RowChangeParser {
    private static final Set<String> BEFORE_A_TABLE = Set.of("FROM", "JOIN", "STRAIGHT_JOIN", "USING", ",", "(");

    private RowChangeParser() {}

    static Statement statement(Tokens in) {
        if (in.at("DELETE HISTORY FROM")) {
            return new Statement.Harmless();
        }
        Tokens whole = in.copy();
        String verb = in.next().keyword();
        while (in.atAny("LOW_PRIORITY", "HIGH_PRIORITY", "DELAYED", "QUICK", "IGNORE", "INTO")) {
            in.next();
        }
        List<TableName> tables =
                switch (verb) {
                    case "INSERT", "REPLACE" -> List.of(in.tableName());
                    case "LOAD" -> {
                        while (!in.accept("INTO TABLE")) {
                            in.next();
                        }
                        yield List.of(in.tableName());
                    }
                    case "UPDATE" -> tablesBefore("SET", in);
                    case "DELETE" -> {
                        in.accept("FROM");
                        yield tablesBefore("WHERE", in);
                    }
                    default -> List.of();
                };
        boolean emptiesTable = verb.equals("DELETE") && tables.size() == 1 && in.atEnd();
        // The table of an INSERT stands before a bracket, as a function does.
        References references = References.of(verb.equals("INSERT") || verb.equals("REPLACE") ? in : whole);
        if (tables.isEmpty()) {
            // It was logged for what it wrote, which may have been anything.
            references.called().add(References.STORED);
        }
        return new Statement.RowChange(tables, emptiesTable, references, null);
    }

    private static List<TableName> tablesBefore(String end, Tokens in) {
        List<TableName> tables = new ArrayList<>();
        boolean expected = true;
        while (!in.atEnd() && !(in.depth() == 0 && in.atAny(end, "ORDER", "LIMIT"))) {
            if (expected && in.peek(0).isName()) {
                tables.add(
                        in.peek(2).keyword().equals("*")
                                ? new TableName(
                                        in.rules().session().database(),
                                        in.rules().fold(in.name()))
                                : in.tableName());
                expected = false;
            } else {
                expected = BEFORE_A_TABLE.contains(in.next().keyword());
            }
        }
        return tables;
    }
}
