package dev.literatim.cli;

import static java.util.stream.Collectors.joining;

import dev.literatim.config.ConnectorOptions;
import dev.literatim.delivery.Connector;
import dev.literatim.delivery.TargetConnector;
import java.util.ListResourceBundle;
import picocli.CommandLine;

/** Brings the connectors on the class path into the command line. */
final class Connectors {
    private Connectors() {}

    /** The options of every connector, at their defaults. */
    static ConnectorOptions options() {
        return new ConnectorOptions(
                Connector.all(TargetConnector.class).stream().flatMap(connector -> connector.options().stream()));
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

    static String urlForms(Class<? extends Connector> type) {
        return Connector.all(type).stream().map(Connector::urlForms).collect(joining(", "));
    }

    /** What the descriptions of --source and --target refer to. */
    private static final class UrlForms extends ListResourceBundle {
        @Override
        protected Object[][] getContents() {
            return new Object[][] {{"targets", urlForms(TargetConnector.class)}};
        }
    }
}
