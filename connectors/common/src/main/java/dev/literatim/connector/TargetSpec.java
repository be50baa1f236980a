package dev.literatim.connector;

import dev.literatim.catalog.TableFilter;
import dev.literatim.config.ConnectorOptions;
import dev.literatim.config.Password;
import dev.literatim.mapping.Mapping;
import java.nio.file.Path;
import java.util.function.Supplier;

/**
 * What the user has said about a pipeline, as far as it concerns its target.
 *
 * @param password gives the password that was given outside the URL, which is empty if there is none
 * @param stateFolder a local folder, for a target that has no place for the pipeline's state
 * @param database the database in the source's URL, which is empty if there is none
 */
public record TargetSpec(
        String url,
        Supplier<Password> password,
        String pipeline,
        Path stateFolder,
        String database,
        TableFilter filter,
        Mapping mapping,
        InitialRows rows,
        boolean overwrite,
        ConnectorOptions options) {
    /** The URL may hold a password. */
    @Override
    public String toString() {
        return "the target of " + pipeline;
    }
}
