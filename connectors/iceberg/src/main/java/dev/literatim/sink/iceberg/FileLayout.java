package dev.literatim.sink.iceberg;

import dev.literatim.config.RuleOption;
import dev.literatim.schema.TableName;
import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.types.Types;

/** How the user wants one table's rows laid out in files: by a partition spec, and within each file by a sort order. */
record FileLayout(List<Term> partition, List<Term> order) implements Serializable {
    static final FileLayout PLAIN = new FileLayout(List.of(), List.of());

    private static final String NAME = "(?<column>`[^`]+`|[^\\s,()`]+)";
    private static final Pattern TRANSFORM = Pattern.compile(
            "(?i)(?<how>year|month|day|hour|bucket|truncate)s?\\s*\\(\\s*(?:(?<size>\\d{1,9})\\s*,\\s*)?" + NAME
                    + "\\s*\\)");
    private static final Pattern DIRECTION = Pattern.compile("(?i)" + NAME + "(?:\\s+(?<how>asc|desc))?");
    private static final Pattern TERM = Pattern.compile("(?:`[^`]*`|\\([^)]*\\)|[^,])+");

    /**
     * @param how a transform's name or a direction; empty for the column as it is
     * @param size the buckets, or the width to truncate to
     */
    record Term(String column, String how, int size) implements Serializable {}

    /** From rules of the form {@code db.table=term, term}, where the database may be left to the source's URL. */
    static Map<TableName, FileLayout> parse(List<String> partitions, List<String> orders, String database) {
        Map<TableName, FileLayout> layouts = new HashMap<>();
        RuleOption.parse(
                "--partition",
                partitions,
                rule -> layouts.merge(
                        table(rule, database),
                        new FileLayout(terms(rule, FileLayout::partitionTerm), List.of()),
                        FileLayout::and));
        RuleOption.parse(
                "--sort-order",
                orders,
                rule -> layouts.merge(
                        table(rule, database),
                        new FileLayout(List.of(), terms(rule, FileLayout::orderTerm)),
                        FileLayout::and));
        return layouts;
    }

    private FileLayout and(FileLayout more) {
        return new FileLayout(
                Stream.concat(partition.stream(), more.partition.stream()).toList(),
                Stream.concat(order.stream(), more.order.stream()).toList());
    }

    private static TableName table(String rule, String database) {
        String[] names = rule.split("=", 2)[0].strip().split("\\.", 2);
        if (!rule.matches("(?s).+=.*\\S.*") || (names.length < 2 && database.isEmpty())) {
            throw new IllegalArgumentException("write it as DB.TABLE=COLUMN, with commas between several");
        }
        return names.length < 2 ? new TableName(database, names[0]) : new TableName(names[0], names[1]);
    }

    private static List<Term> terms(String rule, Function<String, Term> parser) {
        return TERM.matcher(rule.split("=", 2)[1])
                .results()
                .map(term -> parser.apply(term.group().strip()))
                .toList();
    }

    private static Term partitionTerm(String text) {
        Matcher transform = TRANSFORM.matcher(text);
        if (text.matches(NAME)) {
            return new Term(text.replace("`", ""), "", 0);
        } else if (!transform.matches()
                || (transform.group("size") != null) != transform.group("how").matches("(?i)bucket|truncate")) {
            throw new IllegalArgumentException(
                    "a partition is a column, or year(c), month(c), day(c), hour(c), bucket(16, c) or truncate(4, c)");
        }
        return new Term(
                transform.group("column").replace("`", ""),
                transform.group("how").toLowerCase(Locale.ROOT),
                Integer.parseInt(Objects.requireNonNullElse(transform.group("size"), "0")));
    }

    private static Term orderTerm(String text) {
        Matcher term = DIRECTION.matcher(text);
        if (!term.matches()) {
            throw new IllegalArgumentException("write a column, with asc or desc after it if you like");
        }
        return new Term(
                term.group("column").replace("`", ""), "desc".equalsIgnoreCase(term.group("how")) ? "desc" : "", 0);
    }

    /** What it asks of one column; empty for nothing. */
    String choicesFor(String column) {
        return Stream.of(partition, order)
                .flatMap(terms -> IntStream.range(0, terms.size())
                        .filter(i -> terms.get(i).column.equalsIgnoreCase(column))
                        .mapToObj(i -> "%s %d %s %d;"
                                .formatted(
                                        terms.equals(partition) ? "partition" : "order",
                                        i,
                                        terms.get(i).how,
                                        terms.get(i).size)))
                .collect(Collectors.joining());
    }

    /** @throws IllegalArgumentException if it does not fit, as may a {@link ValidationException} */
    PartitionSpec spec(Schema schema) {
        PartitionSpec.Builder spec = PartitionSpec.builderFor(schema);
        for (Term term : partition) {
            String column = nameIn(schema, term);
            switch (term.how) {
                case "year" -> spec.year(column);
                case "month" -> spec.month(column);
                case "day" -> spec.day(column);
                case "hour" -> spec.hour(column);
                case "bucket" -> spec.bucket(column, term.size);
                case "truncate" -> spec.truncate(column, term.size);
                default -> spec.identity(column);
            }
        }
        return spec.build();
    }

    SortOrder sortOrder(Schema schema) {
        SortOrder.Builder sorted = SortOrder.builderFor(schema);
        for (Term term : order) {
            sorted = term.how.isEmpty() ? sorted.asc(nameIn(schema, term)) : sorted.desc(nameIn(schema, term));
        }
        return sorted.build();
    }

    private static String nameIn(Schema schema, Term term) {
        return schema.columns().stream()
                .map(Types.NestedField::name)
                .filter(term.column::equalsIgnoreCase)
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("it has no column " + term.column));
    }
}
