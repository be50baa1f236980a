package dev.literatim.flink.sequence;

import dev.literatim.capture.SourceConnector;
import dev.literatim.capture.SourceSettings;
import dev.literatim.catalog.TableFilter;
import dev.literatim.config.ConnectorOptions;
import dev.literatim.config.Endpoint;
import dev.literatim.config.Password;
import dev.literatim.config.StartupOptions;
import dev.literatim.config.UsageError;
import dev.literatim.connector.Connector;
import dev.literatim.encode.Format;
import dev.literatim.follow.OnDrop;
import dev.literatim.follow.Policy;
import dev.literatim.mapping.Mapping;
import java.io.Serializable;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How a job without a target reads its source, whichever tables it takes.
 *
 * @param parallelism how many chunks are copied at once; null for as many as the machine has cores, up to four
 */
public record ReadOptions(
        Endpoint server,
        StartupOptions startup,
        SourceSettings.OnPurge onPurge,
        boolean literalLabels,
        boolean trustsFilters,
        @Nullable Integer parallelism)
        implements Serializable {
    private static final String SCHEME = "mysql";
    private static final int USUAL_READERS = 4;
    private static final int MOST_READERS = 64;

    public ReadOptions {
        if (parallelism != null && (parallelism < 1 || parallelism > MOST_READERS)) {
            throw new UsageError("--parallelism takes a number from 1 to " + MOST_READERS + ".");
        }
    }

    public static Endpoint server(String url, Password password) {
        if (!connector().schemes().contains(Endpoint.schemeOf(url))) {
            throw new UsageError(
                    "--source must begin with mysql:// or mariadb://. A Flink program cannot read Vitess.");
        }
        return connector().parse(url, password);
    }

    private static SourceConnector connector() {
        return Connector.find(SourceConnector.class, "--source", SCHEME);
    }

    public int chunkReaders() {
        return parallelism != null
                ? parallelism
                : Math.min(USUAL_READERS, Runtime.getRuntime().availableProcessors());
    }

    public SourceSettings settings(TableFilter filter, Format format, Mapping mapping) {
        SourceConnector connector = connector();
        return new SourceSettings(
                server,
                new Policy(filter, OnDrop.FOLLOW, mapping.over(format), mapping),
                onPurge,
                startup,
                literalLabels,
                trustsFilters,
                Map.of(),
                false,
                connector.source(new ConnectorOptions(connector.options().stream())));
    }
}
