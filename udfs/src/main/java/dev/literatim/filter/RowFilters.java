package dev.literatim.filter;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.literatim.catalog.TableFilter;
import dev.literatim.encode.Format;
import dev.literatim.mapping.Mapping;
import dev.literatim.mapping.Mask;
import dev.literatim.schema.Column;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import dev.literatim.text.Transcoder;
import java.io.Serializable;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * A pipeline's row filters. A row must meet every one that matches its table. They see the source's values, so they
 * come before the mapping.
 */
public record RowFilters(List<RowFilter> rules, Mapping mapping) implements Serializable {
    public static final RowFilters NONE = new RowFilters(List.of(), Mapping.NONE);

    public RowFilters {
        rules = List.copyOf(rules);
    }

    /** The format as the catalog must see it, which is to say with the filters among each table's choices. */
    public Format over(Format format) {
        return rules.isEmpty() ? beneath(format) : new FilteredFormat(this, beneath(format));
    }

    /** The format that spells the rows which pass. */
    public static Format beneath(Format format) {
        return format instanceof FilteredFormat filtered ? filtered.format() : format;
    }

    public List<RowFilter> of(TableName table) {
        return rules.stream().filter(rule -> rule.matches(table)).toList();
    }

    public boolean filters(TableName table) {
        return !rules.isEmpty() && !of(table).isEmpty();
    }

    /** Refuses a table that a filter does not fit. */
    Criterion criterion(Table table) {
        Binder binder = new Binder(table, mapping);
        return new Criterion.Junction(
                Truth.FALSE,
                of(table.name()).stream().map(rule -> rule.bind(binder)).toList());
    }

    /** Refuses a table that lacks a filter's column, or has it in a type that the filter cannot compare. */
    public void requireFit(Table table) {
        criterion(table);
    }

    /** Also refuses a string that is not in its column's character set. */
    public void requireFit(Table table, Function<String, Transcoder> transcoders) {
        sql(table, Column::name, transcoders);
    }

    public boolean fit(Table table) {
        return fitting(table).isPresent();
    }

    private Optional<Criterion> fitting(Table table) {
        try {
            return Optional.of(criterion(table));
        } catch (Refusal misfit) {
            return Optional.empty();
        }
    }

    /**
     * The condition for a query, printed from the bound criterion, so none of the user's text is in it as text. Empty
     * for a table without a filter.
     */
    public Optional<String> sql(Table table, Function<Column, String> names, Function<String, Transcoder> transcoders) {
        Binder binder = new Binder(table, mapping);
        Printer printer = Printer.forSource(names, transcoders);
        // Within IF the optimizer leaves it alone. It would pick other indexes than the key that a copy pages by, and
        // their ranges do not always hold the rows that a comparison passes.
        return Optional.of(of(table.name()).stream()
                        .map(rule -> rule.refusing(
                                table.name(), () -> rule.bind(binder).sql(printer)))
                        .collect(joining(" AND ")))
                .filter(all -> !all.isEmpty())
                .map(all -> "IF(" + all + ", 1, 0)");
    }

    public boolean reads(Table table, Column column) {
        return filters(table.name())
                && fitting(table).stream()
                        .flatMap(Criterion::leaves)
                        .anyMatch(leaf -> leaf.columns().contains(column));
    }

    /** It changes whenever other rows may pass. Empty for a table without a filter. */
    public String meaning(Table table) {
        return filters(table.name())
                ? fitting(table)
                        .map(criterion -> digest(criterion.sql(Printer.MEANING)))
                        .orElse("unfit")
                : "";
    }

    /** Refuses a rename on the source that would take a table's rows from under their filter. */
    public void requireStillFiltered(TableName from, TableName to) {
        if (filters(from) && !filters(to)) {
            throw new Refusal(
                    "%s has a --where, and the source has renamed it to %s, which has none.%nGive it one, such as --where '%2$s=TRUE' for all rows, or leave it out with --exclude %2$s."
                            .formatted(from, to));
        }
    }

    /** For the pipeline's record. A condition that may hold a hidden column's values is given by its digest. */
    public List<String> recorded() {
        List<String> hidden = Stream.concat(
                        mapping.leftOut().stream(), mapping.masks().stream().map(Mask::columns))
                .map(pattern -> pattern.column().toLowerCase(Locale.ROOT))
                .toList();
        return rules.stream()
                .map(rule -> rule.tables() + "="
                        + (rule.names()
                                        .anyMatch(name ->
                                                hidden.stream().anyMatch(glob -> TableFilter.matches(glob, name)))
                                ? "(" + digest(rule.text()) + ")"
                                : rule.text()))
                .toList();
    }

    private static String digest(String text) {
        try {
            return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(text.getBytes(UTF_8)), 0, 8);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every Java has SHA-256", e);
        }
    }
}
