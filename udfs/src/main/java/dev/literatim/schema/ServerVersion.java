package dev.literatim.schema;

import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Which server wrote or holds something.
 *
 * @param number as in a version comment: 80407 for 8.4.7, 101114 for 10.11.14
 */
public record ServerVersion(boolean mariaDb, int number) {
    private static final Pattern NUMBER = Pattern.compile("(?:5\\.5\\.5-)?(\\d+)\\.(\\d+)\\.(\\d+)");

    /** From the text of {@code SELECT VERSION()}. */
    public static ServerVersion parse(String text) {
        Matcher parts = NUMBER.matcher(text);
        if (!parts.lookingAt()) {
            throw new Refusal("The server calls its version \"" + text + "\", which is not MySQL's or MariaDB's form.");
        }
        int number = Integer.parseInt(parts.group(1)) * 10_000
                + Integer.parseInt(parts.group(2)) * 100
                + Integer.parseInt(parts.group(3));
        return new ServerVersion(text.toLowerCase(Locale.ROOT).contains("mariadb"), number);
    }

    public boolean mySqlAtLeast(int least) {
        return !mariaDb && number >= least;
    }

    /** From MariaDB 12.1 a foreign key's name is unique only in its table, and a generated one is a bare number. */
    public boolean namesForeignKeysPerTable() {
        return mariaDb && number >= 120_100;
    }
}
