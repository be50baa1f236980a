package dev.literatim.ddl;

import dev.literatim.bytes.Bytes;
import java.math.BigDecimal;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** A value as a statement spells it. */
sealed interface Literal {
    record Null() implements Literal {}

    record Numeric(BigDecimal value) implements Literal {}

    /** The character set is {@code binary} for a hex or bit literal. */
    record Text(byte[] bytes, String charset) implements Literal {
        /** Null if the bytes are not valid. Bytes of no character set are read in that of their column. */
        @Nullable
        String read(String columnCharset, Rules rules) {
            return rules.charsets()
                    .decode(
                            charset.equals("binary") || columnCharset.equals("binary") ? columnCharset : charset,
                            bytes);
        }
    }

    /** An expression, or a literal that the server may have changed on the way in. */
    record Unknown() implements Literal {}

    /** Reads the value of a DEFAULT clause or of a label, and passes over an expression. */
    static Literal parse(Tokens in) {
        if (in.accept("NULL")) {
            return new Null();
        }
        if (in.atAny("TRUE", "FALSE")) {
            return new Numeric(in.next().keyword().equals("TRUE") ? BigDecimal.ONE : BigDecimal.ZERO);
        }
        boolean negative = in.accept("-");
        in.accept("+");
        if (in.at(Token.Kind.NUMBER)) {
            return number(in.next().keyword(), negative);
        }
        boolean beforeString =
                in.peek(1).kind() == Token.Kind.STRING || in.peek(1).kind() == Token.Kind.BINARY_STRING;
        String introducer = null;
        if (beforeString && (in.at("N") || in.keyword().startsWith("_"))) {
            introducer = in.next()
                    .keyword()
                    .toLowerCase(Locale.ROOT)
                    .replaceFirst("^n$|^_utf8$", "_utf8mb3")
                    .substring(1);
        } else if (beforeString) {
            in.accept("DATE", "TIME", "TIMESTAMP");
        }
        if (in.at(Token.Kind.STRING) || in.at(Token.Kind.BINARY_STRING)) {
            Literal text = text(in, introducer);
            return negative ? new Unknown() : text;
        }
        skipExpression(in);
        return new Unknown();
    }

    // An exponent makes a double of it, which the server rounds in its own way.
    private static Literal number(String digits, boolean negative) {
        boolean plain = digits.length() < 100 && digits.chars().noneMatch(Character::isLetter);
        return plain ? new Numeric(new BigDecimal((negative ? "-" : "") + digits)) : new Unknown();
    }

    private static Literal text(Tokens in, @Nullable String introducer) {
        Rules rules = in.rules();
        if (introducer != null) {
            rules.defaultCollation(introducer);
        }
        if (in.at(Token.Kind.BINARY_STRING)) {
            return new Text(in.next().bytes(), introducer == null ? "binary" : introducer);
        }
        Bytes joined = new Bytes();
        while (in.at(Token.Kind.STRING)) {
            joined.put(in.next().bytes());
        }
        String client = rules.session().clientCharset();
        String connection = rules.session().connectionCharset();
        if (joined.size() == 0 && rules.mariaDb() && rules.has(Rules.Mode.EMPTY_STRING_IS_NULL)) {
            return new Unknown();
        }
        if (introducer != null || client.equals(connection) || client.equals("binary") || connection.equals("binary")) {
            return new Text(joined.toArray(), introducer == null ? connection : introducer);
        }
        String text = rules.charsets().decode(client, joined.toArray());
        byte[] converted = text == null ? null : rules.charsets().encode(connection, text);
        return converted == null ? new Unknown() : new Text(converted, connection);
    }

    /** Without brackets an expression can only be a name, a call, or the next value of a sequence. */
    private static void skipExpression(Tokens in) {
        in.accept("NEXT VALUE FOR", "PREVIOUS VALUE FOR");
        while (in.at("@")) {
            in.next();
        }
        if (!in.at("(")) {
            in.columnName();
        }
        if (in.at("(")) {
            in.skip();
        }
    }
}
