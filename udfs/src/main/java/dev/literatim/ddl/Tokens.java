package dev.literatim.ddl;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.literatim.schema.TableName;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** The parsers' place in a statement. Keywords are given in upper case, several at once with spaces between them. */
final class Tokens {
    /** The servers' own parsers run out of stack well before this. */
    static final int DEEPEST = 10_000;

    private final Lexer lexer;
    private final Rules rules;
    private final List<Token> ahead = new ArrayList<>();
    private int lastEnd;
    private int depth;

    Tokens(byte[] sql, Rules rules) {
        this.lexer = new Lexer(sql, rules);
        this.rules = rules;
    }

    /** Reads the same text on its own, from the next token. */
    Tokens copy() {
        Tokens copy = new Tokens(lexer.between(0, lexer.length()), rules);
        while (copy.peek(0).start() < peek(0).start()) {
            copy.next();
        }
        return copy;
    }

    Rules rules() {
        return rules;
    }

    Token peek(int distance) {
        while (ahead.size() <= distance) {
            ahead.add(lexer.next());
        }
        return ahead.get(distance);
    }

    String keyword() {
        return peek(0).keyword();
    }

    boolean at(Token.Kind kind) {
        return peek(0).kind() == kind;
    }

    boolean atEnd() {
        return at(Token.Kind.END) || at(";");
    }

    /** Whether the current item of a list is over. */
    boolean atEndOfItem() {
        return atEnd() || atAny(",", ")");
    }

    Token next() {
        if (at(Token.Kind.END)) {
            throw new DdlException("the statement ends too soon");
        }
        Token token = ahead.remove(0);
        lastEnd = token.end();
        depth += token.keyword().equals("(") ? 1 : token.keyword().equals(")") ? -1 : 0;
        if (depth > DEEPEST) {
            throw new DdlException("its brackets nest more than " + DEEPEST + " deep");
        }
        return token;
    }

    /** How many brackets are open. */
    int depth() {
        return depth;
    }

    boolean at(String keywords) {
        String[] words = keywords.split(" ", -1);
        return IntStream.range(0, words.length).allMatch(i -> peek(i).keyword().equals(words[i]));
    }

    boolean atAny(String... choices) {
        return Arrays.stream(choices).anyMatch(this::at);
    }

    /** Takes the first of the choices that comes next, if any does. */
    boolean accept(String... choices) {
        for (String keywords : choices) {
            if (at(keywords)) {
                Arrays.stream(keywords.split(" ", -1)).forEach(word -> next());
                return true;
            }
        }
        return false;
    }

    void expect(String... choices) {
        if (!accept(choices)) {
            throw unexpected();
        }
    }

    /** The text around it is left out, since that may hold a password. */
    DdlException unexpected() {
        return new DdlException((keyword().isEmpty() ? "the text" : "'" + keyword() + "'") + " at byte "
                + peek(0).start() + " is not understood");
    }

    String name() {
        if (!peek(0).isName()) {
            throw unexpected();
        }
        return decode(next().bytes());
    }

    /** For the places where the server takes a string as well as a name. In lower case. */
    String setting() {
        return (at(Token.Kind.STRING) ? decode(next().bytes()) : name()).toLowerCase(Locale.ROOT);
    }

    private String decode(byte[] bytes) {
        String text = rules.charsets().decode(rules.session().clientCharset(), bytes);
        if (text == null) {
            throw new DdlException("a name is not valid " + rules.session().clientCharset());
        }
        return text;
    }

    /** A column's name, which older servers allow to be qualified. */
    String columnName() {
        String name = name();
        while (accept(".")) {
            name = name();
        }
        return name;
    }

    TableName tableName() {
        return tableName(rules.session().database());
    }

    TableName tableName(String database) {
        accept(".");
        String first = rules.fold(name());
        return accept(".") ? new TableName(first, rules.fold(name())) : new TableName(database, first);
    }

    /** A length or a count. One that is too large for any purpose of ours is capped. */
    int number() {
        if (!at(Token.Kind.NUMBER) || !keyword().matches("\\d{1,20}(\\.\\d*)?")) {
            throw unexpected();
        }
        return new BigDecimal(next().keyword())
                .min(BigDecimal.valueOf(Integer.MAX_VALUE))
                .intValue();
    }

    <T> List<T> list(Supplier<T> item) {
        List<T> items = new ArrayList<>();
        do {
            items.add(item.get());
        } while (accept(","));
        return items;
    }

    <T> List<T> bracketedList(Supplier<T> item) {
        expect("(");
        List<T> items = list(item);
        expect(")");
        return items;
    }

    /** Passes over one token, or a bracket with all that it holds. */
    void skip() {
        int outer = depth;
        do {
            next();
        } while (depth > outer);
    }

    /** Passes over the rest of the current item of a list. */
    void skipItem() {
        while (!atEndOfItem()) {
            skip();
        }
    }

    /** The text that some parsing goes over. */
    String textOf(Runnable parsing) {
        int start = peek(0).start();
        parsing.run();
        byte[] bytes = lexer.between(start, Math.max(start, lastEnd));
        String text = rules.charsets().decode(rules.session().clientCharset(), bytes);
        return text == null ? new String(bytes, ISO_8859_1) : text;
    }

    /** MariaDB's WAIT n and NOWAIT. */
    void skipWait() {
        if (at("WAIT") && peek(1).kind() == Token.Kind.NUMBER) {
            next();
            next();
        } else {
            accept("NOWAIT");
        }
    }
}
