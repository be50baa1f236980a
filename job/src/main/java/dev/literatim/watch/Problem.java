package dev.literatim.watch;

/** A reason why a pipeline is not healthy. The message ends with the remedy, if there is one. */
public record Problem(Kind kind, String message) {
    public enum Kind {
        STARTING,
        STOPPED,
        RESTARTING,
        SOURCE,
        TARGET,
        SET_ASIDE,
        VERIFY,
        PURGE,
        LAG
    }
}
