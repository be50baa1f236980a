package dev.literatim.testbed;

import static java.util.stream.Collectors.joining;

import java.nio.file.Path;
import java.util.List;

/**
 * TLS and accounts for a search server. Elasticsearch has its security module built in, and OpenSearch gets its plugin.
 *
 * @param keys a folder that holds ca.pem, and server.pem and key.pem for localhost
 */
public record SearchSecurity(Path keys, List<Account> accounts) {
    private static final String PLUGIN_VERSION = "2.19.4.0";

    /** It has {@link Server#PASSWORD}, these cluster privileges, and every privilege on indexes of these patterns. */
    public record Account(String name, List<String> cluster, List<String> indexes) {}

    /** Returns the server's settings. The launcher is what comes before one of its programs. */
    List<String> install(SearchServer.Kind kind, Path home, List<String> launcher) {
        Commands.run(Commands.of(
                "cp",
                keys.resolve("server.pem"),
                keys.resolve("key.pem"),
                keys.resolve("ca.pem"),
                home.resolve("config")));
        return kind == SearchServer.Kind.ELASTICSEARCH
                ? elasticsearch(home, launcher)
                : openSearch(kind, home, launcher);
    }

    private List<String> elasticsearch(Path home, List<String> launcher) {
        Commands.write(
                home.resolve("config/roles.yml"), each("%s: {cluster: %s, indices: [{names: %s, privileges: [all]}]}"));
        Commands.write(home.resolve("config/users"), "");
        Commands.write(home.resolve("config/users_roles"), "");
        accounts.forEach(account -> Commands.run(Commands.of(
                launcher,
                home.resolve("bin/elasticsearch-users"),
                "useradd",
                account.name(),
                "-p",
                Server.PASSWORD,
                "-r",
                account.name())));
        return List.of(
                "xpack.security.enabled: true",
                "xpack.security.http.ssl: {enabled: true, certificate: server.pem, key: key.pem}");
    }

    private List<String> openSearch(SearchServer.Kind kind, Path home, List<String> launcher) {
        String name = "opensearch-security-" + PLUGIN_VERSION;
        Path plugin = home.resolve("plugins/opensearch-security");
        Path config = home.resolve("config/opensearch-security");
        // The plugin names the one patch release that it was built with.
        Commands.run(Commands.of(
                "sh",
                "-ec",
                "mkdir -p \"$1\"; cd \"$1\"; \"$2\" xf \"$3\"; mv config \"$4\"; sed -i.old \"s/^opensearch.version=.*/opensearch.version=$5/\" plugin-descriptor.properties",
                "sh",
                plugin,
                Commands.JAVA.resolveSibling("jar"),
                Packages.maven(name, "org.opensearch.plugin:opensearch-security:" + PLUGIN_VERSION + ":zip")
                        .resolve(name + ".zip"),
                config,
                kind.version()));
        String hash = Commands.run(
                        Commands.of(launcher, "bash", plugin.resolve("tools/hash.sh"), "-p", Server.PASSWORD))
                .lines()
                .filter(line -> line.startsWith("$2"))
                .findFirst()
                .orElseThrow();
        String meta = "_meta: {type: %s, config_version: 2}\n";
        Commands.write(
                config.resolve("internal_users.yml"),
                meta.formatted("internalusers") + each("%s: {hash: '" + hash + "'}"));
        Commands.write(
                config.resolve("roles.yml"),
                meta.formatted("roles")
                        + each(
                                "%s: {cluster_permissions: %s, index_permissions: [{index_patterns: %s, allowed_actions: [indices_all]}]}"));
        Commands.write(
                config.resolve("roles_mapping.yml"), meta.formatted("rolesmapping") + each("%1$s: {users: [%1$s]}"));
        String files = "pemcert_filepath: server.pem, pemkey_filepath: key.pem, pemtrustedcas_filepath: ca.pem";
        return List.of(
                "plugins.security.ssl.transport: {" + files + "}",
                "plugins.security.ssl.http: {enabled: true, " + files + "}",
                "plugins.security.allow_default_init_securityindex: true");
    }

    /** A line for each account, from its name and its two lists. */
    private String each(String line) {
        return accounts.stream()
                .map(account -> line.formatted(account.name(), list(account.cluster()), list(account.indexes())))
                .collect(joining("\n"));
    }

    private static String list(List<String> items) {
        return items.stream().map(item -> "'" + item + "'").collect(joining(", ", "[", "]"));
    }
}
