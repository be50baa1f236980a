package dev.literatim.connector;

/** What the writer may assume about the rows that a change finds. */
public enum InitialRows {
    /** They are the source's, and a missing one stops the job. */
    EXACT,
    /** The tables were never copied: they may be empty, or hold rows that the user loaded. */
    ADOPTED,
    /** Some may be missing or there already: during a repair, or because the source sends copied rows at least once. */
    SUSPECT
}
