package dev.literatim.watch;

import java.util.Map;

/** One series of a metric, as it is now. */
public record Sample(String name, Map<String, String> labels, double value) {
    static Sample of(String name, double value) {
        return new Sample(name, Map.of(), value);
    }
}
