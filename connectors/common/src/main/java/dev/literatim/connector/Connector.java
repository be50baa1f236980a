package dev.literatim.connector;

import static java.util.stream.Collectors.joining;

import dev.literatim.config.OptionGroup;
import dev.literatim.config.UsageError;
import java.util.List;
import java.util.ServiceLoader;

/** A kind of source or target. Its module lists it for {@link ServiceLoader}, and a URL's scheme selects it. */
public interface Connector {
    /** In lower case, such as postgresql. */
    List<String> schemes();

    /** How its URLs are written, for --help. */
    String urlForms();

    /** The options that it takes. A pipeline that gives those of another connector is refused. */
    List<Class<? extends OptionGroup>> options();

    /** The connectors of this type that are on the class path. */
    static <T extends Connector> List<T> all(Class<T> type) {
        return ServiceLoader.load(type, type.getClassLoader()).stream()
                .map(ServiceLoader.Provider::get)
                .toList();
    }

    /** The connector for the scheme of the URL that was given with this flag. */
    static <T extends Connector> T find(Class<T> type, String flag, String scheme) {
        return all(type).stream()
                .filter(connector -> connector.schemes().contains(scheme))
                .findFirst()
                .orElseThrow(() -> new UsageError(flag + " must begin with "
                        + all(type).stream()
                                .flatMap(connector -> connector.schemes().stream())
                                .filter(one -> !one.equals(TargetConnector.STANDARD_OUTPUT))
                                .map(one -> one + "://")
                                .collect(joining(" or "))
                        + ".\nWrite it as " + urlForms(type) + "."));
    }

    /** How the URLs of all connectors of this type are written. */
    static String urlForms(Class<? extends Connector> type) {
        return Connector.all(type).stream().map(Connector::urlForms).collect(joining(", "));
    }
}
