package dev.literatim.mapping;

import static java.util.stream.Collectors.joining;

import dev.literatim.catalog.ColumnLineage;
import dev.literatim.catalog.Exposure;
import dev.literatim.catalog.Exposure.Entry;
import dev.literatim.catalog.Exposure.Level;
import dev.literatim.catalog.TableState;
import dev.literatim.schema.Column;
import dev.literatim.schema.Fill;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Refuses whatever would show values that have been hidden, unless the user has revealed the column. Rules go by name,
 * and values do not keep their names. Where the log does not say what became of a column, its likely heirs are refused.
 */
public record Disclosures(Mapping mapping) {
    /** A quoted name, a string, or a word that is not a function's name. */
    private static final Pattern TERM =
            Pattern.compile("`((?:[^`]|``)*+)`|'(?:[^'\\\\]|\\\\.)*+'|([\\w$\\P{ASCII}]++)(?!\\s*\\()|[\\w$]++");

    /** Under the present rules. */
    public Exposure of(Table table) {
        return of(table, Map.of());
    }

    /** Under the present rules, or those that the table was copied with where they hid more. */
    public Exposure of(TableState table) {
        return of(table.table(), MappedFormat.levelsIn(table.choices()));
    }

    private Exposure of(Table table, Map<Integer, Level> copied) {
        return new Exposure(
                table.name(),
                table.columns().stream()
                        .map(column -> Entry.of(
                                column,
                                Collections.min(List.of(
                                        mapping.level(table.name(), column.name()),
                                        copied.getOrDefault(column.id(), Level.CLEAR)))))
                        .toList());
    }

    /** For rules that have been dropped, mistyped or weakened. The tables have one name. */
    public void requireRulesKept(Exposure earlier, Table table) {
        for (Entry hidden : earlier.hidden()) {
            if (table.findColumn(hidden.name()).isPresent() && showsMore(table.name(), hidden.name(), hidden.level())) {
                throw refusal(
                        "%s.%s has been %s, and these options would show %s."
                                .formatted(
                                        earlier.table(),
                                        hidden.name(),
                                        hidden.level() == Level.HASH ? "hashed" : "masked or left out",
                                        mapping.hides(table.name(), hidden.name())
                                                ? "a hash of its values"
                                                : "its values"),
                        table.name(),
                        List.of(hidden.name()));
            }
        }
    }

    /** For two definitions whose columns are matched by id. */
    void requireSameCover(Table before, Table after) {
        for (Column column : before.columns()) {
            Optional<String> now = after.findColumn(column.id()).map(Column::name);
            if (now.isPresent() && showsMore(after.name(), now.get(), mapping.level(before.name(), column.name()))) {
                throw refusal(
                        "%s.%s is masked or left out, and the source has renamed it to %s.%s, which the rules hide less or not at all."
                                .formatted(before.name(), column.name(), after.name(), now.get()),
                        after.name(),
                        List.of(now.get()));
            }
        }
    }

    /** For a table that takes the place of the earlier one, with nothing to say which column has become which. */
    public void requireNoHeir(Exposure earlier, Table table) {
        requireRulesKept(earlier, table);
        Exposure now = of(table);
        for (Entry hidden : earlier.hidden()) {
            refuseAny(
                    table,
                    namesakes(hidden, earlier, now),
                    "%s.%s is masked or left out, and may have been renamed where the binlog does not show it."
                            .formatted(earlier.table(), hidden.name()));
        }
    }

    /**
     * The columns of another version of a table, earlier or later, that may be this one of its own under another name.
     */
    public static Stream<Entry> namesakes(Entry column, Exposure own, Exposure other) {
        return Stream.concat(
                        other.find(column.name()).isEmpty()
                                ? other.columns().stream()
                                        .filter(one -> own.find(one.name()).isEmpty()
                                                || standsInPlace(one, other, column, own))
                                : usurper(own, column, other).stream(),
                        other.columns().stream().filter(one -> gaveItsName(one, own, column, other)))
                .distinct();
    }

    /** As after a chain of renames, each column to the name of the next. */
    private static boolean standsInPlace(Entry one, Exposure other, Entry column, Exposure own) {
        return one.type().equals(column.type())
                && other.columns().size() == own.columns().size()
                && other.columns().indexOf(one) == own.columns().indexOf(column);
    }

    /**
     * Whether a column that was shown has changed as it would if the hidden one had taken its name: it has that one's
     * type and place, and had another type or place before.
     */
    private static boolean gaveItsName(Entry column, Exposure earlier, Entry hidden, Exposure now) {
        List<String> before = names(earlier);
        if (!column.type().equals(hidden.type()) || !before.contains(name(column))) {
            return false;
        }
        List<String> traded = new ArrayList<>(before);
        Collections.swap(traded, before.indexOf(name(hidden)), before.indexOf(name(column)));
        List<String> after = names(now).stream().filter(before::contains).toList();
        Predicate<List<String>> explains =
                order -> order.stream().filter(after::contains).toList().equals(after);
        return explains.test(traded) && !(explains.test(before) && earlier.has(column));
    }

    private static List<String> names(Exposure table) {
        return table.columns().stream().map(Disclosures::name).toList();
    }

    private static String name(Entry column) {
        return column.name().toLowerCase(Locale.ROOT);
    }

    /** The column of the same type that stands where a hidden one stood, which has given its name to another. */
    private static Optional<Entry> usurper(Exposure earlier, Entry hidden, Exposure now) {
        List<Entry> ahead = earlier.columns().subList(0, earlier.columns().indexOf(hidden));
        int place = ahead.stream()
                        .flatMap(column -> now.find(column.name()).stream())
                        .map(now.columns()::indexOf)
                        .reduce((first, second) -> second)
                        .orElse(-1)
                + 1;
        return now.columns().stream()
                .skip(place)
                .findFirst()
                .filter(column -> column.type().equals(hidden.type()))
                .filter(column -> ahead.stream().noneMatch(known -> known.name().equalsIgnoreCase(column.name())));
    }

    /** For a table of which only the number of hidden columns is known, as format version 1 may leave one. */
    public void requireAsManyHidden(TableState earlier, Table table) {
        Exposure now = of(table);
        if (now.hidden().size() < MappedFormat.levelsIn(earlier.choices()).size()) {
            refuseAny(
                    table,
                    now.columns().stream(),
                    table.name() + " had more columns masked or left out than the rules cover now.");
        }
    }

    /**
     * For a new table that may have been made from another. One column's name proves little, so most of its columns
     * must be the other's, or it must have no key, like the result of a query.
     */
    public void requireNoLikeness(Exposure model, Table table) {
        Exposure now = of(table);
        if (table.rowKey().isEmpty()
                || now.columns().stream().filter(model::has).count() * 2
                        > now.columns().size()) {
            for (Entry hidden : model.hidden()) {
                if (now.has(hidden) && showsMore(table.name(), hidden.name(), hidden.level())) {
                    throw refusal(
                            "%s.%s is masked or left out, and the new table %s looks like a copy of it, with that column."
                                    .formatted(model.table(), hidden.name(), table.name()),
                            table.name(),
                            List.of(hidden.name()));
                }
            }
        }
    }

    /**
     * For a new table that may be one which has gone, under another name and with other names for its hidden columns.
     */
    public void requireNoReturn(Exposure gone, Table table) {
        List<Entry> now = of(table).columns();
        List<Entry> then = gone.columns();
        if (now.size() == then.size()
                && IntStream.range(0, now.size())
                        .allMatch(i -> now.get(i).type().equals(then.get(i).type())
                                && (then.get(i).hidden()
                                        || now.get(i)
                                                .name()
                                                .equalsIgnoreCase(then.get(i).name())))) {
            requireNoHeir(gone, table);
        }
    }

    /** For the result of CREATE TABLE … SELECT, whose query the log leaves out. A selected column keeps its type. */
    public void requireNotSelected(Exposure model, Table table) {
        for (Entry hidden : model.hidden()) {
            refuseAny(
                    table,
                    of(table).columns().stream()
                            .filter(column -> column.type().equals(hidden.type())
                                    && model.find(column.name())
                                            .filter(known -> !known.hidden())
                                            .isEmpty()),
                    "%s.%s is masked or left out, and %s is filled by a query that the binlog does not show."
                            .formatted(model.table(), hidden.name(), table.name()));
        }
    }

    /** For generated columns, and defaults that are expressions. */
    public void requireNothingDerived(Table table) {
        for (Column column : table.columns()) {
            String expression = column.generatedFrom() != null
                    ? column.generatedFrom()
                    : column.fill() instanceof Fill.Computed ? column.defaultText() : null;
            if (expression != null && showsMore(table.name(), column.name(), Level.HASH)) {
                TERM.matcher(expression)
                        .results()
                        .map(term -> term.group(1) != null ? term.group(1).replace("``", "`") : term.group(2))
                        .filter(name ->
                                name != null && table.findColumn(name).isPresent() && mapping.hides(table.name(), name))
                        .findFirst()
                        .ifPresent(name -> {
                            throw refusal(
                                    "%s.%s is computed from %s, which is masked or left out."
                                            .formatted(table.name(), column.name(), name),
                                    table.name(),
                                    List.of(column.name()));
                        });
            }
        }
    }

    /** Whether old rows show what a rule hides under its later name. The user may have revealed that. */
    public boolean showsHidden(ColumnLineage.Link link) {
        Level allowed = mapping.level(link.later().table(), link.later().column());
        return link.shown().compareTo(allowed) > 0
                && mapping.level(link.earlier().table(), link.earlier().column())
                                .compareTo(allowed)
                        > 0;
    }

    /** For the values that deleted rows and histories have under a column's earlier names. */
    public void requireHiddenEarlier(Collection<ColumnLineage.Link> links) {
        List<ColumnLineage.Link> exposed = links.stream()
                .filter(link -> showsHidden(link)
                        && !mapping.reveals(
                                link.earlier().table(), link.earlier().column()))
                .toList();
        if (!exposed.isEmpty()) {
            throw new Refusal(
                            "%s is masked or left out, and may once have been %s. Deleted rows or a history in the target still have the values under that name.%nTo remove them, add --exclude-columns %2$s --future-columns %2$s%nTo keep them, run once with --reveal %2$s"
                                    .formatted(
                                            named(exposed.stream().map(ColumnLineage.Link::later)),
                                            named(exposed.stream().map(ColumnLineage.Link::earlier))))
                    .aboutPipeline();
        }
    }

    private static String named(Stream<ColumnLineage.Name> columns) {
        return columns.map(name -> ColumnPattern.naming(name.table(), name.column()))
                .distinct()
                .collect(joining(","));
    }

    private boolean showsMore(TableName table, String column, Level before) {
        return mapping.level(table, column).compareTo(before) > 0 && !mapping.reveals(table, column);
    }

    private void refuseAny(Table table, Stream<Entry> suspects, String cause) {
        List<String> exposed = suspects.map(Entry::name)
                .filter(name -> showsMore(table.name(), name, Level.HASH))
                .toList();
        if (!exposed.isEmpty()) {
            throw refusal(
                    "%s Its values could arrive in clear in %s, as %s."
                            .formatted(cause, table.name(), String.join(" or ", exposed)),
                    table.name(),
                    exposed);
        }
    }

    private static Refusal refusal(String cause, TableName table, List<String> columns) {
        String named = named(columns.stream().map(column -> new ColumnLineage.Name(table, column)));
        return new Refusal(
                        "%s%nHide %s with --mask or --exclude-columns. Or, for what the target may show, run with --reveal %2$s"
                                .formatted(cause, named))
                .aboutPipeline();
    }
}
