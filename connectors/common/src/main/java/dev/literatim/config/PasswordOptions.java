package dev.literatim.config;

import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Works out a password from the options of one side, which is {@code source} or {@code target}. */
public final class PasswordOptions {
    public static final String COMMAND =
            "A program with its arguments, which is run for each new connection and prints the password. No shell is used.";

    private static final Pattern QUOTED = Pattern.compile("'([^']*)'|\"([^\"]*)\"");
    private static final Pattern WORD = Pattern.compile("(?:" + QUOTED + "|\\S)++");
    private static final Pattern SHELL_SIGN = Pattern.compile("[|&;<>$`\\\\]");

    private PasswordOptions() {}

    public static Password choose(String side, @Nullable Path file, @Nullable String command) {
        String option = commandOption(side);
        if (command == null) {
            return file != null
                    ? Password.inFile(file)
                    : Password.of(Secrets.from("LITERATIM_" + side.toUpperCase(Locale.ROOT) + "_PASSWORD"));
        }
        if (file != null) {
            throw new UsageError("Give either %s or --%s-password-file, and not both.".formatted(option, side));
        }
        return Password.printedBy(option, words(option, command));
    }

    public static String commandOption(String side) {
        return "--" + side + "-password-command";
    }

    /**
     * Splits at spaces outside quotes. A sign that a shell would have acted on is more likely a mistake than a word.
     */
    public static List<String> words(String option, String command) {
        String unquoted = QUOTED.matcher(command).replaceAll("");
        if (unquoted.contains("'") || unquoted.contains("\"")) {
            throw new UsageError(option + " has a quote that is not closed.");
        }
        if (SHELL_SIGN.matcher(unquoted).find()) {
            throw new UsageError(
                    option
                            + " is run without a shell, so | & ; < > $ ` and \\ mean nothing there. Ask for one, as in sh -c 'first | second', or put the sign in quotes.");
        }
        return WORD.matcher(command)
                .results()
                .map(word -> QUOTED.matcher(word.group()).replaceAll("$1$2"))
                .toList();
    }
}
