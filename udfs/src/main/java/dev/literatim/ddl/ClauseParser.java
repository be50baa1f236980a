package dev.literatim.ddl;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.literatim.ddl.TableClauses.Clause;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads the {@link TableClauses} from the output of SHOW CREATE TABLE. */
final class ClauseParser {
    private final byte[] shown;
    private final Tokens in;
    private final Map<String, String> comments = new LinkedHashMap<>();
    private final Map<String, Clause> generated = new LinkedHashMap<>();
    private final Map<String, Clause> defaults = new LinkedHashMap<>();
    private final List<Clause> checks = new ArrayList<>();
    private final Map<String, String> indexes = new LinkedHashMap<>();

    ClauseParser(byte[] shown, Rules rules) {
        this.shown = shown;
        in = new Tokens(shown, rules);
    }

    TableClauses clauses() {
        while (!in.accept("(")) {
            in.next();
        }
        do {
            item();
        } while (in.accept(","));
        in.expect(")");
        String comment = "";
        while (!in.atEnd() && !in.at("PARTITION BY")) {
            if (in.accept("COMMENT =")) {
                comment = string();
            } else {
                in.skip();
            }
        }
        return new TableClauses(comment, comments, generated, defaults, checks, indexes);
    }

    private void item() {
        int start = in.peek(0).start();
        boolean column = in.at(Token.Kind.QUOTED_NAME);
        boolean constraint = in.at("CONSTRAINT");
        String name = "";
        Map<String, String> expressions = new HashMap<>();
        boolean enforced = true;
        while (!in.atEndOfItem()) {
            if (name.isEmpty() && in.at(Token.Kind.QUOTED_NAME)) {
                name = in.name();
            } else if (in.atAny("CHECK (", "AS (")) {
                expressions.put(in.next().keyword(), in.textOf(in::skip));
            } else if (column && in.accept("DEFAULT")) {
                expressions.put("DEFAULT", in.textOf(() -> Literal.parse(in)));
            } else if (column && in.accept("COMMENT")) {
                comments.put(name, string());
            } else if (in.accept("NOT ENFORCED")) {
                enforced = false;
            } else {
                in.skip();
            }
        }
        String definition = new String(shown, start, in.peek(0).start() - start, UTF_8).strip();
        for (Map.Entry<String, String> found : expressions.entrySet()) {
            Clause clause = new Clause(
                    name, definition, found.getValue(), ExpressionParser.parse(found.getValue(), in.rules()), enforced);
            switch (found.getKey()) {
                case "CHECK" -> checks.add(clause);
                case "AS" -> generated.put(name, clause);
                default -> defaults.put(name, clause);
            }
        }
        if (!column && !constraint) {
            indexes.put(name, definition);
        }
    }

    private String string() {
        return new String(in.next().bytes(), UTF_8);
    }
}
