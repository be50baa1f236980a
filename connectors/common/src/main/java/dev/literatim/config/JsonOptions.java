package dev.literatim.config;

import dev.literatim.encode.JsonCells;
import picocli.CommandLine.Option;

/** The options of every target that holds JSON. */
public final class JsonOptions implements OptionGroup {

    @Option(
            names = "--large-numbers",
            paramLabel = "number|string",
            description = "JSON: BIGINT, DECIMAL and wide BIT. Default: number.")
    private JsonCells.LargeNumbers largeNumbers = JsonCells.LargeNumbers.NUMBER;

    public JsonCells cells() {
        return new JsonCells(largeNumbers);
    }

    @Override
    public void requireDefaults() {
        if (largeNumbers != JsonCells.LargeNumbers.NUMBER) {
            throw new UsageError("--large-numbers applies only to JSON. A SQL target holds such numbers exactly.");
        }
    }
}
