package dev.literatim.cli;

import dev.literatim.config.Endpoint;
import dev.literatim.config.Password;
import dev.literatim.config.PasswordOptions;
import dev.literatim.config.UsageError;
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
            description = "A file whose first line is the target's password. It is read for each new connection.")
    private @Nullable Path passwordFile;

    @Option(names = "--target-password-command", paramLabel = "COMMAND", description = PasswordOptions.COMMAND)
    private @Nullable String passwordCommand;

    private @Nullable Password password;

    @Option(names = "--overwrite", description = "Replace target tables that this pipeline did not create.")
    private boolean overwrite;

    String url() {
        return url;
    }

    boolean toStandardOutput() {
        return url.equals(TargetConnector.STANDARD_OUTPUT);
    }

    TargetConnector connector() {
        TargetConnector connector =
                Connector.find(TargetConnector.class, "--target", toStandardOutput() ? url : Endpoint.schemeOf(url));
        if (passwordCommand != null && !connector.takesPassword()) {
            throw new UsageError(
                    "--target-password-command applies only to a database or a search cluster. Kafka takes its login from --kafka-property, and Iceberg from --iceberg-property.");
        }
        return connector;
    }

    Password password() {
        if (password == null) {
            password = PasswordOptions.choose("target", passwordFile, passwordCommand);
        }
        return password;
    }

    boolean overwrite() {
        return overwrite;
    }
}
