package dev.literatim.sink.iceberg;

import dev.literatim.config.UsageError;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where the catalog is.
 *
 * @param folder holds an embedded catalog and its tables; null if the properties name a catalog
 * @param properties Iceberg's own, which may hold secrets
 */
record LakeAddress(@Nullable String folder, Map<String, String> properties) implements Serializable {
    static final String CATALOG_FILE = "catalog.db";

    static LakeAddress parse(String url, Map<String, String> properties) {
        String path = url.replaceFirst("(?i)^iceberg://", "");
        if (path.isEmpty()
                && Set.of("rest", "jdbc").contains(properties.getOrDefault("type", ""))
                && properties.containsKey("uri")) {
            if ("jdbc".equals(properties.get("type")) && !properties.containsKey("warehouse")) {
                throw new UsageError(
                        "A JDBC catalog needs a place for its tables, as in --iceberg-property warehouse=s3://bucket/lake.");
            }
            return new LakeAddress(null, properties);
        } else if (!path.startsWith("/")
                || Stream.of("type", "uri", "warehouse").anyMatch(properties::containsKey)) {
            throw new UsageError(
                    "Write --target as iceberg:///folder, with three slashes. For a catalog of your own, write iceberg:// alone,"
                            + " with --iceberg-property type=rest or type=jdbc, and --iceberg-property uri=ITS_ADDRESS.");
        }
        return new LakeAddress(Path.of(path).normalize().toString(), properties);
    }

    /** An embedded catalog that has not been made is not made just to be read. */
    boolean exists() {
        return folder == null || Files.exists(Path.of(folder, CATALOG_FILE));
    }

    /** It shows the server only where no part of a password could be taken for it. */
    @Override
    public String toString() {
        Matcher server = Pattern.compile("([a-z:]+://[\\w.-]+(:\\d+)?)([/?;][^@]*)?")
                .matcher(properties.getOrDefault("uri", ""));
        return folder != null
                ? "the Iceberg tables in " + folder
                : "the Iceberg catalog at " + (server.matches() ? server.group(1) : "its uri");
    }
}
