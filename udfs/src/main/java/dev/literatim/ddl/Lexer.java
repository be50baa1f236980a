package dev.literatim.ddl;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Cuts a statement into tokens, as bytes in the client's character set, and only as far as it is asked to. */
final class Lexer {
    private static final Pattern NUMBER = Pattern.compile("(\\d++(\\.\\d*+)?|\\.\\d++)([eE][-+]?\\d++)?");
    private static final Pattern VERSION = Pattern.compile("/\\*(M?)!(\\d{5})?(\\d)?");
    private static final Pattern BINARY_WORD = Pattern.compile("0x[0-9a-fA-F]+|0b[01]+");
    private static final Set<String> WITH_ASCII_TAILS = Set.of("big5", "gbk", "gb18030", "sjis", "cp932");

    /** One character for each byte. */
    private final String sql;

    private final Rules rules;
    private final String charset;
    private int at;
    private int nameEnd = -1;
    private int qualifierEnd = -1;
    private boolean inVersionComment;

    Lexer(byte[] sql, Rules rules) {
        this.sql = new String(sql, ISO_8859_1);
        this.rules = rules;
        charset = rules.session().clientCharset();
    }

    byte[] between(int start, int end) {
        return sql.substring(start, end).getBytes(ISO_8859_1);
    }

    int length() {
        return sql.length();
    }

    Token next() {
        skipSpaceAndComments();
        Token token = read(at);
        qualifierEnd = token.keyword().equals(".") ? at : -1;
        nameEnd = token.isName() ? at : -1;
        return token;
    }

    private Token read(int start) {
        if (at >= sql.length()) {
            return token(Token.Kind.END, "", "", start);
        }
        char c = peek(0);
        if (c == '`' || (c == '"' && rules.has(Rules.Mode.ANSI_QUOTES))) {
            return token(Token.Kind.QUOTED_NAME, quoted(false), "", start);
        }
        if (c == '\'' || c == '"') {
            return token(Token.Kind.STRING, quoted(!rules.has(Rules.Mode.NO_BACKSLASH_ESCAPES)), "", start);
        }
        if ("xXbB".indexOf(c) >= 0 && peek(1) == '\'') {
            at++;
            return binaryString(quoted(false), Character.toLowerCase(c), start);
        }
        // A name may begin with digits, and after a dot it may be nothing else.
        Matcher number = NUMBER.matcher(sql).region(at, sql.length());
        if (at != qualifierEnd
                && at != nameEnd
                && number.lookingAt()
                && (number.group().contains(".") || number.group(3) != null || !inWord(peek(number.end() - at)))) {
            at = number.end();
            return token(Token.Kind.NUMBER, number.group(), number.group(), start);
        }
        if (!inWord(c)) {
            at++;
            return token(Token.Kind.SYMBOL, "", String.valueOf(c), start);
        }
        while (inWord(peek(0))) {
            at += characterLength();
        }
        String word = sql.substring(start, at);
        if (start != qualifierEnd && BINARY_WORD.matcher(word).matches()) {
            return binaryString(word.substring(2), word.charAt(1), start);
        }
        boolean qualified = start == qualifierEnd || (peek(0) == '.' && inWord(peek(1)));
        return token(Token.Kind.WORD, word, qualified ? "" : word.toUpperCase(Locale.ROOT), start);
    }

    private Token token(Token.Kind kind, String bytes, String keyword, int start) {
        return new Token(kind, bytes.getBytes(ISO_8859_1), keyword, start, at);
    }

    private Token binaryString(String digits, char base, int start) {
        int bits = base == 'x' ? 4 : 1;
        byte[] bytes = new byte[(digits.length() * bits + 7) / 8];
        for (int i = 0; i < digits.length(); i++) {
            int digit = Character.digit(digits.charAt(digits.length() - 1 - i), 1 << bits);
            if (digit < 0) {
                throw new DdlException("a binary literal has a wrong digit");
            }
            bytes[bytes.length - 1 - i * bits / 8] |= (byte) (digit << (i * bits % 8));
        }
        return new Token(Token.Kind.BINARY_STRING, bytes, "", start, at);
    }

    private String quoted(boolean escapes) {
        char quote = sql.charAt(at++);
        StringBuilder content = new StringBuilder();
        while (peek(0) != quote || peek(1) == quote) {
            if (at >= sql.length()) {
                throw new DdlException("a quotation has no end");
            }
            if (peek(0) == quote || (escapes && peek(0) == '\\')) {
                int known = "0bnrtZ".indexOf(peek(1));
                content.append(peek(1) == '%' || peek(1) == '_' ? "\\" : "")
                        .append(known < 0 ? peek(1) : "\0\b\n\r\t\032".charAt(known));
                at += 2;
            } else {
                int length = characterLength();
                content.append(sql, at, at + length);
                at += length;
            }
        }
        at++;
        return content.toString();
    }

    // In these character sets a second byte can look like a backslash or a backtick.
    private int characterLength() {
        char lead = peek(0);
        if (lead < 0x81 || peek(1) < 0x40 || !WITH_ASCII_TAILS.contains(charset)) {
            return 1;
        }
        boolean halfWidthKana = lead >= 0xA0 && lead < 0xE0 && (charset.equals("sjis") || charset.equals("cp932"));
        return halfWidthKana ? 1 : 2;
    }

    private void skipSpaceAndComments() {
        while (at < sql.length()) {
            if (peek(0) <= ' ') {
                at++;
            } else if (peek(0) == '#' || (sql.startsWith("--", at) && peek(2) <= ' ')) {
                int end = sql.indexOf('\n', at);
                at = end < 0 ? sql.length() : end;
            } else if (inVersionComment && sql.startsWith("*/", at)) {
                inVersionComment = false;
                at += 2;
            } else if (sql.startsWith("/*", at)) {
                comment();
            } else {
                return;
            }
        }
    }

    private void comment() {
        Matcher version = VERSION.matcher(sql).region(at, sql.length());
        if (version.lookingAt() && (rules.mariaDb() || version.group(1).isEmpty())) {
            boolean sixDigits = version.group(2) != null
                    && version.group(3) != null
                    && (rules.mariaDb() || peek(version.end() - at) <= ' ');
            int end = sixDigits ? version.end() : version.group(2) != null ? version.end(2) : version.end(1) + 1;
            int wanted = version.group(2) == null ? 0 : Integer.parseInt(sql.substring(version.start(2), end));
            // MariaDB passes over what is meant for MySQL 5.7 and later.
            boolean foreign = rules.mariaDb() && version.group(1).isEmpty() && wanted >= 50_700 && wanted <= 99_999;
            if (rules.shown() || (wanted <= rules.server().number() && !foreign)) {
                inVersionComment = true;
                at = end;
                return;
            }
        }
        int end = sql.indexOf("*/", at + 2);
        if (end < 0) {
            throw new DdlException("a comment has no end");
        }
        at = end + 2;
    }

    private char peek(int ahead) {
        return at + ahead < sql.length() ? sql.charAt(at + ahead) : '\0';
    }

    private static boolean inWord(char c) {
        return c >= 0x80 || c == '_' || c == '$' || Character.isLetterOrDigit(c);
    }
}
