package dev.literatim.filter;

/** Something in a condition cannot be read, or has no exact meaning. The message never shows a literal. */
final class Misfit extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final String remedy;

    /** @param at how many characters of the condition come before it */
    Misfit(int at, String what, String remedy) {
        super("at character " + (at + 1) + " of the condition, " + what + ".");
        this.remedy = remedy;
    }

    String remedy() {
        return remedy;
    }
}
