package dev.literatim.follow;

import dev.literatim.catalog.Catalog;
import dev.literatim.catalog.ColumnLineage;
import dev.literatim.catalog.Exposure;
import dev.literatim.catalog.TableState;
import dev.literatim.mapping.Disclosures;
import dev.literatim.mapping.Mapping;
import dev.literatim.mapping.Shaping;
import dev.literatim.schema.TableName;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Keeps the catalog's {@link ColumnLineage}. Rules go by name, and old rows keep a column's old name wherever the
 * target cannot rename it in place. So a rule that hides the new name alone would miss them, and is refused.
 */
final class EarlierNames {
    private final Catalog catalog;
    private final Shaping shaping;
    private final Disclosures disclosures;
    private final Set<ColumnLineage.Link> links;
    private final Map<TableName, Exposure> unread = new LinkedHashMap<>();

    EarlierNames(Catalog catalog, Mapping mapping) {
        this.catalog = catalog;
        shaping = mapping.shaping();
        disclosures = new Disclosures(mapping);
        ColumnLineage stored = Objects.requireNonNullElse(catalog.scope().lineage(), ColumnLineage.NONE);
        links = new LinkedHashSet<>(stored.links());
        stored.unread().forEach(table -> unread.put(table.table(), table));
    }

    void requireHidden() {
        disclosures.requireHiddenEarlier(links);
    }

    /** For the start of a run. It forgets what the user has revealed, and notes the histories that end here. */
    void reconcile(CatalogEditor editor) {
        links.removeIf(disclosures::showsHidden);
        catalog.tables().stream()
                .filter(table -> Shaping.hadHistory(table.choices()) && !shaping.hasHistory(table.name()))
                .forEach(table -> leftUnder(table, table.name(), editor));
        store(editor);
    }

    private boolean keepsOldRows(TableState table) {
        return table.owned()
                && (shaping.softDeletes(table.name())
                        || shaping.hasHistory(table.name())
                        || Shaping.hadHistory(table.choices()));
    }

    private boolean matters(TableState table) {
        return keepsOldRows(table)
                || links.stream().anyMatch(link -> link.later().table().equals(table.name()));
    }

    private Optional<Exposure> columnsOf(TableState table) {
        return table.definition() != null
                ? Optional.of(disclosures.of(table))
                : Optional.ofNullable(unread.get(table.name()));
    }

    /** For a table that goes on under this name, while its old rows stay as they are. */
    void leftUnder(TableState table, TableName name, CatalogEditor editor) {
        if (matters(table)) {
            columnsOf(table).ifPresent(columns -> carry(columns, name, keepsOldRows(table), editor));
        }
    }

    /** For a table that is not included, and may have been under an earlier name. */
    void movedOutside(TableName from, TableName to, CatalogEditor editor) {
        Optional.ofNullable(unread.remove(from)).ifPresent(columns -> carry(columns, to, false, editor));
    }

    private void carry(Exposure columns, TableName name, boolean stays, CatalogEditor editor) {
        if (!name.equals(columns.table())) {
            // Its columns may be renamed before it is read under this name, under which no old row shows any.
            unread.merge(
                    name,
                    new Exposure(
                            name,
                            columns.columns().stream()
                                    .map(column ->
                                            new Exposure.Entry(column.name(), column.type(), Exposure.Level.NOTHING))
                                    .toList()),
                    (held, arriving) -> showsAny(held) ? held : arriving);
        }
        add(
                columns.columns().stream()
                        .flatMap(column -> linking(new ColumnLineage.Name(name, column.name()), columns, column, stays))
                        .toList(),
                editor);
    }

    private static boolean showsAny(Exposure table) {
        return table.columns().stream().anyMatch(column -> column.level() != Exposure.Level.NOTHING);
    }

    /** To be told of a table before the catalog loses its definition. */
    void leaving(TableState table, CatalogEditor editor) {
        if (table.definition() != null && matters(table)) {
            unread.put(table.name(), disclosures.of(table));
            store(editor);
        }
    }

    /** To be told of a definition before it goes into the catalog. */
    void entering(TableState table, CatalogEditor editor) {
        TableState former = catalog.withId(table.id())
                .filter(same -> same.name().equals(table.name()) && same.definition() != null)
                .orElse(null);
        Exposure earlier = former == null
                ? unread.remove(table.name())
                : !former.table().equals(table.table()) && matters(former) ? disclosures.of(former) : null;
        if (earlier == null) {
            return;
        }
        boolean inPlace =
                former != null && former.phase() == TableState.Phase.LIVE && table.phase() == TableState.Phase.LIVE;
        Exposure now = disclosures.of(table.table());
        add(
                now.columns().stream()
                        .flatMap(column -> Disclosures.namesakes(column, now, earlier)
                                .filter(old -> !old.name().equalsIgnoreCase(column.name()))
                                .flatMap(old -> linking(
                                        new ColumnLineage.Name(table.name(), column.name()),
                                        earlier,
                                        old,
                                        !inPlace && keepsOldRows(table))))
                        .toList(),
                editor);
    }

    /** @param stays the old rows keep the earlier name itself, beside any that came before it */
    private Stream<ColumnLineage.Link> linking(
            ColumnLineage.Name later, Exposure table, Exposure.Entry column, boolean stays) {
        ColumnLineage.Name earlier = new ColumnLineage.Name(table.table(), column.name());
        return Stream.concat(
                Stream.of(new ColumnLineage.Link(later, earlier, column.level()))
                        .filter(link -> stays && link.shown() != Exposure.Level.NOTHING),
                links.stream()
                        .filter(link -> link.later().is(earlier))
                        .map(link -> new ColumnLineage.Link(later, link.earlier(), link.shown())));
    }

    private void add(List<ColumnLineage.Link> more, CatalogEditor editor) {
        disclosures.requireHiddenEarlier(more);
        more.stream().filter(link -> !disclosures.showsHidden(link)).forEach(links::add);
        store(editor);
    }

    private void store(CatalogEditor editor) {
        editor.setLineage(new ColumnLineage(List.copyOf(links), List.copyOf(unread.values())));
    }
}
