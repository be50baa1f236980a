package dev.literatim.source.mysql.binlog;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;

/** The text that a server's stored functions can run: their own, and that of the procedures which they name. */
final class FunctionBodies {
    /** With a parenthesis it is the string function. A version comment's number may come just before it. */
    private static final Pattern REPLACE = Pattern.compile("(?<![a-z_$])replace\\b(?!\\s*\\()");

    /** A function, a procedure, or a package of both. */
    record Routine(String name, boolean procedure, String body) {}

    private final List<String> bodies = new ArrayList<>();
    private final Map<String, Boolean> verdicts = new HashMap<>();

    FunctionBodies(List<Routine> routines) {
        List<Routine> unreached =
                new ArrayList<>(routines.stream().filter(Routine::procedure).toList());
        routines.stream().filter(routine -> !routine.procedure()).forEach(routine -> bodies.add(plain(routine.body())));
        for (int i = 0; i < bodies.size(); i++) {
            for (Iterator<Routine> procedures = unreached.iterator(); procedures.hasNext(); ) {
                Routine procedure = procedures.next();
                if (names(bodies.get(i), procedure.name())) {
                    bodies.add(plain(procedure.body()));
                    procedures.remove();
                }
            }
        }
    }

    /**
     * One statement may call several functions, and a REPLACE may go through a view, so the two need not be in one
     * body.
     */
    boolean mayUpdateAndReplace(String table) {
        return verdicts.computeIfAbsent(
                table,
                unused -> bodies.stream().anyMatch(body -> names(body, table))
                        && bodies.stream().anyMatch(REPLACE.asPredicate()));
    }

    private static boolean names(String body, String name) {
        return PartialReplaces.hasWord(body, plain(name));
    }

    /** A quote is doubled within a quoted name. */
    private static String plain(String text) {
        return text.toLowerCase(Locale.ROOT).replaceAll("[`\"]+", " ");
    }
}
