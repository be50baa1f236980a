package dev.literatim.cli;

import dev.literatim.capture.SourceConnector;
import dev.literatim.config.ConnectorOptions;
import dev.literatim.connector.Connector;
import dev.literatim.connector.TargetConnector;
import java.util.ListResourceBundle;
import java.util.stream.Stream;
import picocli.CommandLine;

/** Brings the connectors on the class path into the command line. */
final class Connectors {
    private Connectors() {}

    /** The options of every connector, at their defaults. */
    static ConnectorOptions options() {
        return new ConnectorOptions(Stream.concat(
                        Connector.all(SourceConnector.class).stream(), Connector.all(TargetConnector.class).stream())
                .flatMap(connector -> connector.options().stream()));
    }

    /** Adds the connectors' options and URL forms to each command that takes a pipeline. */
    static void addTo(CommandLine command) {
        for (Object mixin : command.getMixins().values()) {
            if (mixin instanceof PipelineOptions pipeline) {
                pipeline.connectorOptions()
                        .groups()
                        .forEach(group -> command.addMixin(group.getClass().getName(), group));
                command.setResourceBundle(new UrlForms());
            }
        }
    }

    /** What the descriptions of --source and --target refer to. */
    private static final class UrlForms extends ListResourceBundle {
        @Override
        protected Object[][] getContents() {
            return new Object[][] {
                {"sources", Connector.urlForms(SourceConnector.class)},
                {"targets", Connector.urlForms(TargetConnector.class)}
            };
        }
    }
}
