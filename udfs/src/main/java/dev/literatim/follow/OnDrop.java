package dev.literatim.follow;

/** What the target does when the source drops a table or a column. */
public enum OnDrop {
    FOLLOW,
    KEEP,
    /** Refuse, before a TRUNCATE too. */
    STOP
}
