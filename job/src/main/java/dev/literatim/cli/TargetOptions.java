package dev.literatim.cli;

import dev.literatim.config.Endpoint;
import dev.literatim.config.Secrets;
import dev.literatim.connector.Connector;
import dev.literatim.connector.TargetConnector;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that name the target and say how it is written. */
final class TargetOptions {

    @Option(
            names = "--target",
            paramLabel = "URL",
            description = "${bundle:targets}. The password may be in LITERATIM_TARGET_PASSWORD instead.")
    private String url = "";

    @Option(
            names = "--target-password-file",
            paramLabel = "FILE",
            description = "A file whose first line is the target's password.")
    private @Nullable Path passwordFile;

    @Option(names = "--overwrite", description = "Replace target tables that this pipeline did not create.")
    private boolean overwrite;

    String url() {
        return url;
    }

    boolean toStandardOutput() {
        return url.equals(TargetConnector.STANDARD_OUTPUT);
    }

    TargetConnector connector() {
        return Connector.find(TargetConnector.class, "--target", toStandardOutput() ? url : Endpoint.schemeOf(url));
    }

    String password() {
        return Secrets.from(passwordFile, "LITERATIM_TARGET_PASSWORD");
    }

    boolean overwrite() {
        return overwrite;
    }
}
