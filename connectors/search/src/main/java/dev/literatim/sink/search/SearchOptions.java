package dev.literatim.sink.search;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.literatim.config.OptionGroup;
import dev.literatim.config.Password;
import dev.literatim.config.RuleOption;
import dev.literatim.config.Secrets;
import dev.literatim.config.UsageError;
import dev.literatim.documents.DocumentFormat;
import dev.literatim.documents.Relation;
import dev.literatim.encode.JsonCells;
import dev.literatim.mapping.Naming;
import dev.literatim.schema.TableName;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import picocli.CommandLine.Option;

/** The options for a search index. */
public final class SearchOptions implements OptionGroup {
    @Option(
            names = "--api-key",
            paramLabel = "SECRET",
            description = "Search: an encoded API key, in place of a user. It may be in LITERATIM_API_KEY instead.")
    private String apiKey = "";

    @Option(
            names = "--aws-region",
            paramLabel = "REGION",
            description =
                    "Search: sign requests for Amazon OpenSearch Service in this region, with the credentials that AWS's tools would find.")
    private String awsRegion = "";

    @Option(
            names = "--trust-ingest-pipelines",
            description = "Search: take indexes that have an ingest pipeline. It may only add fields.")
    private boolean trustsPipelines;

    @Option(
            names = "--index-mapping",
            paramLabel = "DB.TABLE=FILE",
            description =
                    "Search: settings and mappings to lay over the usual ones, as a JSON file or the JSON itself. May be repeated.")
    private List<String> bodies = new ArrayList<>();

    @Option(
            names = "--nest",
            paramLabel = "TABLE.FIELD=CHILD",
            description =
                    "Search: put a row's children into its document, as in orders.lines=order_lines. May be repeated.")
    private List<String> nests = new ArrayList<>();

    @Option(
            names = "--embed",
            paramLabel = "TABLE.FIELD=PARENT",
            description =
                    "Search: put columns of a row's parent into its document, as in 'orders.customer=customers(name)'. May be repeated.")
    private List<String> embeds = new ArrayList<>();

    boolean trustsPipelines() {
        return trustsPipelines;
    }

    Cluster cluster(String url, Password password) {
        if (!awsRegion.matches("[a-z0-9-]*")) {
            throw new UsageError("--aws-region takes a region's code, such as eu-west-1.");
        }
        return Cluster.parse(url, password, apiKey(), awsRegion);
    }

    private String apiKey() {
        String key = (apiKey.isEmpty() ? Secrets.from("LITERATIM_API_KEY") : apiKey).strip();
        if (!key.matches("[\\w+/=-]*")) {
            throw new UsageError("--api-key takes the key in its encoded form, which is Base64.");
        }
        return key;
    }

    /** A table without a database is in this one. */
    DocumentFormat format(JsonCells cells, Naming naming, String database) {
        List<Relation> relations = Stream.concat(
                        RuleOption.parse(
                                "--nest", nests, text -> Relation.parse(Relation.Kind.NEST, text, database, naming))
                                .stream(),
                        RuleOption.parse(
                                "--embed", embeds, text -> Relation.parse(Relation.Kind.EMBED, text, database, naming))
                                .stream())
                .toList();
        if (relations.stream()
                        .map(relation -> List.of(relation.host(), relation.field()))
                        .distinct()
                        .count()
                < relations.size()) {
            throw new UsageError("Two rules of --nest and --embed fill the same field. Give each a name of its own.");
        }
        Map<TableName, String> own = new HashMap<>();
        for (String body : bodies) {
            String[] halves = body.split("=", 2);
            if (halves.length < 2 || (database.isEmpty() && !halves[0].contains("."))) {
                throw new UsageError("--index-mapping takes DB.TABLE=FILE.");
            }
            own.put(naming.table(Relation.table(halves[0], database)), body(halves[0], halves[1].strip()));
        }
        return new DocumentFormat(cells, relations, own);
    }

    private static String body(String table, String given) {
        try {
            JsonNode body = given.startsWith("{")
                    ? new ObjectMapper().readTree(given)
                    : new ObjectMapper().readTree(new File(given));
            if (!body.isObject()
                    || !body.propertyStream()
                            .allMatch(part -> Set.of("settings", "mappings").contains(part.getKey())
                                    && part.getValue().isObject())
                    || body.path("mappings").has("_source")
                    || body.path("mappings").has("_routing")) {
                throw new UsageError(
                        "--index-mapping for " + table
                                + " must be an object with \"settings\", \"mappings\" or both, and must leave _source and _routing alone.");
            }
            return body.toString();
        } catch (IOException e) {
            throw new UsageError("--index-mapping for " + table + " cannot be read as JSON: " + e.getMessage());
        }
    }

    /** Refuses options that the target would ignore. */
    @Override
    public void requireDefaults() {
        if (trustsPipelines
                || !(apiKey.isEmpty()
                        && awsRegion.isEmpty()
                        && bodies.isEmpty()
                        && nests.isEmpty()
                        && embeds.isEmpty())) {
            throw new UsageError(
                    "--api-key, --aws-region, --trust-ingest-pipelines, --index-mapping, --nest and --embed apply only to an elasticsearch:// or opensearch:// target.");
        }
    }
}
