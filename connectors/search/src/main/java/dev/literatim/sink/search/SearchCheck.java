package dev.literatim.sink.search;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.literatim.documents.DocumentFormat;
import dev.literatim.schema.ShapedColumns;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** What can be known about a search cluster before a run. It changes nothing. */
final class SearchCheck implements AutoCloseable {
    private static final int MOST_NAMED = 3;

    private final SearchTarget target;
    private final ControlIndex control;

    public SearchCheck(SearchTarget target) {
        this.target = target;
        control = target.openControl();
    }

    /** The account may not read the index templates. */
    public static final class TemplatesHidden extends Exception {
        private static final long serialVersionUID = 1;
    }

    /** The problems are refusals, each with its remedy on a second line. */
    public record Indexed(List<String> problems, List<String> warnings) {}

    /** Of the hosts, and of the indexes that the pipeline has already. */
    public Indexed indexes() {
        IndexInventory inventory = IndexInventory.of(target, control, null);
        List<String> warnings =
                new ArrayList<>(control.indexes().client().hosts().warnings());
        Map<IndexInventory.Use, String> lost = inventory.lost();
        lost.forEach((use, reason) -> {
            if (use.current()) {
                warnings.add(use.name() + " will be copied again, since " + reason + ".");
            }
        });
        inventory
                .astray()
                .forEach(use -> warnings.add(
                        "The alias " + DocumentFormat.alias(use.name()) + " will be put back on its table's index."));
        List<String> problems = new ArrayList<>(inventory.refusals());
        Stream.concat(
                        Stream.of(control.names().control()),
                        inventory.uses().stream()
                                .filter(use -> use.current() && !lost.containsKey(use))
                                .map(IndexInventory.Use::index))
                .flatMap(index -> Stream.ofNullable(inventory.indexes().get(index)))
                .forEach(index -> problems.addAll(index.obstacles()));
        return new Indexed(problems, warnings);
    }

    /** One check for each table, which refuses it if its name is taken. Here and below the tables are the target's. */
    public List<Runnable> names(List<Table> tables) {
        Aliases aliases = aliases(tables);
        Map<String, TableName> takers = new HashMap<>();
        return tables.stream()
                .map(Table::name)
                .distinct()
                .<Runnable>map(table -> () -> {
                    TableName other = takers.putIfAbsent(DocumentFormat.alias(table), table);
                    if (other != null) {
                        throw Aliases.shared(other, table);
                    }
                    aliases.requireFree(table);
                })
                .toList();
    }

    private Aliases aliases(List<Table> tables) {
        Map<TableName, Set<String>> shards = new HashMap<>();
        tables.forEach(table -> ShapedColumns.shardOf(table)
                .ifPresent(shard -> shards.computeIfAbsent(table.name(), unused -> new HashSet<>())
                        .add(shard)));
        return new Aliases(
                target,
                control.indexes(),
                new Peers(target, control.indexes(), table -> shards.getOrDefault(table, Set.of())));
    }

    /** Refusals, as in {@link Indexed}. */
    public List<String> privileges(List<Table> tables) {
        return new Privileges(control.indexes().client(), control.names())
                .missing(tables.stream()
                        .map(table -> DocumentFormat.alias(table.name()))
                        .toList());
    }

    /** The refusals that new indexes would meet for what --index-mapping gives them. */
    public List<String> ownBodies(List<Table> tables) {
        Map<UnsafeSetting, List<String>> found = new LinkedHashMap<>();
        tables.forEach(table -> note(table.name(), Client.JSON.createObjectNode(), found));
        return refusals(found);
    }

    /** The same with what the cluster's templates add, and with the cluster's own objections. */
    public List<String> templates(List<Table> tables) throws TemplatesHidden {
        Templates templates = new Templates(control.indexes().client());
        Map<UnsafeSetting, List<String>> found = new LinkedHashMap<>();
        List<String> problems = new ArrayList<>();
        try {
            ObjectNode forRecords =
                    control.indexes().find(control.names().control()).isPresent()
                            ? Client.JSON.createObjectNode()
                            : templates.of(control.names().control());
            UnsafeSetting.in(IndexBody.flat(forRecords.path("settings")), forRecords.path("mappings")).stream()
                    .filter(hazard -> hazard.kind() == UnsafeSetting.Kind.STATIC)
                    .forEach(hazard -> found.put(hazard, new ArrayList<>(List.of(ControlIndex.LABEL))));
            for (Table table : tables) {
                String index = control.names().index(0, 0, 1, table.name());
                ObjectNode template = templates.of(index);
                if (target.documents().bodies().containsKey(table.name())) {
                    templates
                            .objection(index, whole(table, template))
                            .ifPresent(reason -> problems.add("The search cluster would not create the index of "
                                    + table.name() + ": " + reason + "\nChange --index-mapping."));
                }
                note(table.name(), template, found);
            }
        } catch (Client.Rejected e) {
            throw new TemplatesHidden();
        }
        problems.addAll(refusals(found));
        return problems;
    }

    /** The user's mappings may rest on an analyzer or a field from a template, or from the index in service. */
    private ObjectNode whole(Table table, ObjectNode template) {
        ObjectNode body = new IndexBody(target.documents(), false).of(table, Map.of());
        aliases(List.of())
                .model(table.name())
                .flatMap(control.indexes()::find)
                .ifPresent(serving -> new UserIndexSettings(target, control.indexes()).withSettings(serving, body));
        IndexBody.flat(template.path("settings")).forEachEntry(body.withObjectProperty("settings")::putIfAbsent);
        template.at("/mappings/properties").forEachEntry(body.withObject("/mappings/properties")::putIfAbsent);
        return body;
    }

    private void note(TableName table, ObjectNode template, Map<UnsafeSetting, List<String>> found) {
        ObjectNode own = IndexBody.own(target.documents(), table);
        ObjectNode settings = IndexBody.flat(template.path("settings"));
        settings.setAll(IndexBody.settings(own));
        ObjectNode mappings = template.withObjectProperty("mappings").setAll(own.withObjectProperty("mappings"));
        UnsafeSetting.in(settings, mappings).stream()
                .filter(target::refuses)
                .forEach(hazard -> found.computeIfAbsent(hazard, unused -> new ArrayList<>())
                        .add(table.toString()));
    }

    private static List<String> refusals(Map<UnsafeSetting, List<String>> found) {
        List<String> refusals = new ArrayList<>();
        found.forEach((hazard, tables) -> refusals.add(hazard.refusalOfNewIndex(
                tables.size() > MOST_NAMED
                        ? tables.get(0) + " or of " + (tables.size() - 1) + " other tables"
                        : String.join(" or ", tables))));
        return refusals;
    }

    @Override
    public void close() {
        control.close();
    }
}
