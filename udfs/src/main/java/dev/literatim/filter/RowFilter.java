package dev.literatim.filter;

import dev.literatim.catalog.GhostNames;
import dev.literatim.catalog.TableFilter;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.TableName;
import java.io.Serializable;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** One {@code --where}: a pattern for tables, and the condition that their rows must meet. */
public final class RowFilter implements Serializable {
    private static final long serialVersionUID = 1;

    private final TableFilter tables;
    private final String text;
    private final Condition condition;

    private RowFilter(String tables, String text, Condition condition) {
        this.tables = new TableFilter(List.of(tables), List.of());
        this.text = text;
        this.condition = condition;
    }

    /**
     * From {@code db.table=CONDITION}. Without a database, the given one is meant. Throws
     * {@link IllegalArgumentException} with a message for the user.
     */
    public static RowFilter parse(String rule, String database) {
        String[] halves = rule.split("=", 2);
        String named = halves[0].strip();
        String tables =
                TableFilter.isPattern(named) || database.isEmpty() ? named : TableFilter.inDatabase(database, named);
        if (halves.length < 2 || halves[1].isBlank() || !TableFilter.isPattern(tables)) {
            throw new IllegalArgumentException("write it as DB.TABLE=CONDITION, such as shop.orders=total > 0.");
        }
        String text = halves[1].strip();
        try {
            return new RowFilter(tables, text, ConditionParser.parse(text));
        } catch (Misfit misfit) {
            throw new IllegalArgumentException(
                    misfit.getMessage() + "\n" + misfit.remedy()
                            + (TableFilter.isPattern(named) ? "" : " The form is DB.TABLE=CONDITION."),
                    misfit);
        }
    }

    /** The pattern, with its database. */
    public String tables() {
        return tables.include().get(0);
    }

    /** The condition as it was written. */
    public String text() {
        return text;
    }

    /** What holds for a table holds for its {@link GhostNames}. */
    public boolean matches(TableName table) {
        return tables.includes(table) || GhostNames.originals(table).stream().anyMatch(tables::includes);
    }

    Criterion bind(Binder binder) {
        return refusing(binder.table().name(), () -> condition.bind(binder));
    }

    <T> T refusing(TableName table, Supplier<T> work) {
        try {
            return work.get();
        } catch (Misfit misfit) {
            throw new Refusal(
                    "--where %s does not fit %s: %s%n%s"
                            .formatted(tables(), table, misfit.getMessage(), misfit.remedy()),
                    misfit);
        }
    }

    /** Every word that could be a column's name, in lower case. */
    Stream<String> names() {
        return new Words(text)
                .rest().stream()
                        .flatMap(word -> Stream.ofNullable(word.term()))
                        .filter(term -> term.is(Term.Kind.NAME))
                        .map(term -> term.text().toLowerCase(Locale.ROOT));
    }
}
