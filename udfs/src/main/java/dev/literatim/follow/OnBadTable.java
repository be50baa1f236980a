package dev.literatim.follow;

/** What happens when a refusal is about one table. */
public enum OnBadTable {
    STOP,
    SET_ASIDE
}
