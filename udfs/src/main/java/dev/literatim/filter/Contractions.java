package dev.literatim.filter;

import dev.literatim.schema.Collation;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.regex.Pattern;

/**
 * Says where a text's weights are just those of its characters, one after another. That fails where a collation
 * contracts several characters into one, as Czech does with "ch". The source cannot be asked for its contractions, so
 * this names only what is known to have none.
 */
final class Contractions {
    private static final Pattern NONE = Pattern.compile(
            "latin1_swedish_(nopad_)?ci|(utf8mb[34]|ucs2|utf16|utf32|ascii|latin1)_(0900_bin|(nopad_)?bin|general_(nopad_)?c[is])");

    /** The Unicode Collation Algorithm without any language's rules. */
    private static final Pattern UNICODE_DEFAULTS = Pattern.compile(
            "(utf8mb[34]|ucs2|utf16|utf32)_(unicode_(520_)?(nopad_)?ci|(0900|uca1400)_(nopad_)?a[is]_c[is])");

    /** In these, Unicode's default table contracts a letter only with a mark or a middle dot that follows it. */
    private static final Set<Character.UnicodeScript> PLAIN_SCRIPTS = Set.of(
            Character.UnicodeScript.COMMON,
            Character.UnicodeScript.LATIN,
            Character.UnicodeScript.GREEK,
            Character.UnicodeScript.CYRILLIC,
            Character.UnicodeScript.HEBREW,
            Character.UnicodeScript.ARABIC,
            Character.UnicodeScript.HAN,
            Character.UnicodeScript.HIRAGANA,
            Character.UnicodeScript.KATAKANA,
            Character.UnicodeScript.HANGUL);

    private static final Pattern JOINING = Pattern.compile("[\\p{M}\\u00B7\\u0387]");

    private Contractions() {}

    /** The characters that never join the one before them. */
    static IntPredicate standingAlone(Collation collation) {
        if (NONE.matcher(collation.name()).matches()) {
            return character -> true;
        }
        boolean defaults = UNICODE_DEFAULTS.matcher(collation.name()).matches();
        return character -> defaults
                && PLAIN_SCRIPTS.contains(Character.UnicodeScript.of(character))
                && !JOINING.matcher(Character.toString(character)).matches();
    }
}
