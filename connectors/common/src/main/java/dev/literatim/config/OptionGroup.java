package dev.literatim.config;

/**
 * Options that a connector brings, as fields with picocli's annotations. Several connectors may name one group. It
 * needs a public constructor without parameters.
 */
public interface OptionGroup {
    /**
     * Is called when none of the pipeline's connectors takes this group.
     *
     * @throws UsageError if an option has been given that would have no effect
     */
    void requireDefaults();
}
