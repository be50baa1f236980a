package dev.literatim.filter;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A condition's text, cut into words as MySQL does under its default {@code sql_mode}, and the parser's place in it.
 */
final class Words {
    private static final String IN_NAME = "[\\w$\\x{80}-\\x{FFFF}]";

    private static final Pattern WORD = Pattern.compile(
            String.join(
                    "|",
                    "(?<string>'(?:[^'\\\\]++|\\\\.|'')*+'|\"(?:[^\"\\\\]++|\\\\.|\"\")*+\")",
                    "`(?<quoted>(?:[^`]++|``)++)`",
                    "(?<hex>[xX]'(?:\\p{XDigit}{2})*+'|0x\\p{XDigit}++(?!" + IN_NAME + "))",
                    "(?<number>(?:\\d++(?:\\.\\d*+)?+|\\.\\d++)(?<exponent>[eE][-+]?\\d++)?+(?!" + IN_NAME + "))",
                    "(?<bare>" + IN_NAME + "++)",
                    "<=>|<=|>=|<>|!=|--|\\S"),
            Pattern.DOTALL);

    private static final Pattern ESCAPE = Pattern.compile("\\\\(.)|''|\"\"", Pattern.DOTALL);

    /**
     * @param keyword a bare word in upper case, or a symbol; empty for anything else
     * @param term null for a symbol, and at the end
     */
    record Word(String keyword, @Nullable Term term, int at) {}

    private final List<Word> words = new ArrayList<>();
    private int next;

    Words(String text) {
        int at = 0;
        int counted = 0;
        for (Matcher match = WORD.matcher(text); match.find(); ) {
            at += text.codePointCount(counted, match.start());
            counted = match.start();
            words.add(word(match, at));
        }
        words.add(new Word("", null, text.codePointCount(0, text.length())));
    }

    private static Word word(Matcher match, int at) {
        String text = match.group();
        if (match.group("bare") != null) {
            if (text.codePoints().anyMatch(Character::isSpaceChar)) {
                throw new Misfit(
                        at,
                        "a no-break or other special space joins two words, which makes them one name",
                        "Type a plain space. A name that has such a space goes in backticks.");
            }
            return new Word(text.toUpperCase(Locale.ROOT), new Term(Term.Kind.NAME, text, at), at);
        }
        Term term = term(match, at);
        if (term == null && "'\"`".contains(text)) {
            throw new Misfit(at, "a quotation has no end", "Close it, and double a quote that stands within it.");
        }
        return new Word(term == null ? text : "", term, at);
    }

    private static @Nullable Term term(Matcher match, int at) {
        String text = match.group();
        if (match.group("string") != null) {
            return new Term(Term.Kind.STRING, unescaped(text), at);
        } else if (match.group("quoted") != null) {
            return new Term(Term.Kind.NAME, match.group("quoted").replace("``", "`"), at);
        } else if (match.group("hex") != null) {
            String digits = text.substring(2).replace("'", "");
            return new Term(Term.Kind.HEX, digits.length() % 2 == 0 ? digits : "0" + digits, at);

        } else if (match.group("number") != null) {
            return new Term(match.group("exponent") == null ? Term.Kind.NUMBER : Term.Kind.APPROXIMATE, text, at);
        }
        return null;
    }

    private static String unescaped(String quoted) {
        return ESCAPE.matcher(quoted.substring(1, quoted.length() - 1)).replaceAll(escape -> {
            String after = escape.group(1);
            if (after == null) {
                return escape.group().charAt(0) == quoted.charAt(0) ? quoted.substring(0, 1) : escape.group();
            }
            int known = "0bnrtZ".indexOf(after);
            // LIKE needs to see the backslash before its wildcards.
            return Matcher.quoteReplacement(
                    known >= 0
                            ? "\0\b\n\r\t\032".substring(known, known + 1)
                            : "%_".contains(after) ? escape.group() : after);
        });
    }

    /** From the next word on. The last one stands for the end. */
    List<Word> rest() {
        return words.subList(next, words.size());
    }

    Word peek() {
        return words.get(next);
    }

    Word take() {
        return words.get(atEnd() ? next : next++);
    }

    boolean atEnd() {
        return next == words.size() - 1;
    }

    boolean at(String keyword) {
        return peek().keyword().equals(keyword);
    }

    boolean accept(String keyword) {
        boolean there = at(keyword);
        next += there ? 1 : 0;
        return there;
    }
}
