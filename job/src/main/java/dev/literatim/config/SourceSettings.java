package dev.literatim.config;

import dev.literatim.follow.Policy;
import java.io.Serializable;

/**
 * How the source is read.
 *
 * @param untilCaughtUp end once the target has what the source held at the start
 * @param literalLabels take a question mark in an ENUM or SET label as it stands when it cannot be checked
 */
public record SourceSettings(
        Endpoint server, Policy policy, OnPurge onPurge, boolean untilCaughtUp, boolean literalLabels)
        implements Serializable {
    /** What happens when the source has discarded log that the pipeline still needs. */
    public enum OnPurge {
        STOP,
        RECOPY
    }
}
