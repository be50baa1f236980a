package dev.literatim.iceberg;

import dev.literatim.testbed.SeaweedFs;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/** Iceberg's properties for tables in a {@link SeaweedFs}. */
public final class OnS3 {
    private OnS3() {}

    static Map<String, String> storage(SeaweedFs server) {
        return Map.of(
                "s3.endpoint",
                server.s3Url(),
                "s3.access-key-id",
                SeaweedFs.KEY,
                "s3.secret-access-key",
                SeaweedFs.SECRET,
                "client.region",
                "us-east-1");
    }

    static Map<String, String> catalog(SeaweedFs server, String type) {
        Map<String, String> properties = new HashMap<>(storage(server));
        properties.putAll(Map.of("type", type, "s3.path-style-access", "true", "s3.chunked-encoding-enabled", "false"));
        return properties;
    }

    public static Map<String, String> restCatalog(SeaweedFs server) {
        Map<String, String> properties = catalog(server, "rest");
        properties.putAll(Map.of(
                "uri",
                server.catalogUrl(),
                "prefix",
                "lake",
                "rest.auth.type",
                "sigv4",
                "rest.signing-name",
                "s3",
                "rest.signing-region",
                "us-east-1",
                "rest.access-key-id",
                SeaweedFs.KEY,
                "rest.secret-access-key",
                SeaweedFs.SECRET));
        return properties;
    }

    public static String[] options(Map<String, String> properties) {
        return properties.entrySet().stream()
                .flatMap(property -> Stream.of("--iceberg-property", property.toString()))
                .toArray(String[]::new);
    }
}
