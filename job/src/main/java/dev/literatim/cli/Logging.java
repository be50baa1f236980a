package dev.literatim.cli;

import java.util.Map;
import java.util.logging.LogManager;

/** Keeps standard error to our own messages, unless more is asked for. It must run before any logger is made. */
final class Logging {
    private static final String PREFIX = "org.slf4j.simpleLogger.";

    private Logging() {}

    enum Format {
        TEXT,
        JSON
    }

    /** Comes before {@link #configure}. {@link JsonLog} adds the time and the thread. */
    static void asJson() {
        Map.of(
                        "showDateTime",
                        "false",
                        "showThreadName",
                        "false",
                        "showLogName",
                        "true",
                        "showShortLogName",
                        "false",
                        "levelInBrackets",
                        "false")
                .forEach((name, value) -> System.setProperty(PREFIX + name, value));
        System.setProperty("literatim.terminal", "false");
        System.setErr(new JsonLog(System.err));
    }

    static void configure(boolean verbose) {
        Map.of(
                        "defaultLogLevel",
                        verbose ? "info" : "off",
                        "log.dev.literatim",
                        verbose ? "debug" : "info",
                        "showThreadName",
                        Boolean.toString(verbose),
                        "showLogName",
                        Boolean.toString(verbose),
                        "showDateTime",
                        "true",
                        "dateTimeFormat",
                        verbose ? "HH:mm:ss.SSS" : "HH:mm:ss")
                .forEach((name, value) -> System.getProperties().putIfAbsent(PREFIX + name, value));
        if (!verbose) {
            LogManager.getLogManager().reset();
        }
    }
}
