package dev.literatim;

import dev.literatim.cli.Literatim;

/** Starts the command line. */
public final class Main {
    private Main() {}

    public static void main(String[] arguments) {
        System.exit(Literatim.execute(arguments));
    }
}
