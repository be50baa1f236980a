package dev.literatim.ddl;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a table's definition holds beyond that which reading its rows needs. The maps are by the names of columns, but
 * for the last.
 *
 * @param comment empty if there is none
 * @param indexes each one's definition, by its name
 */
public record TableClauses(
        String comment,
        Map<String, String> comments,
        Map<String, Clause> generated,
        Map<String, Clause> defaults,
        List<Clause> checks,
        Map<String, String> indexes) {

    /**
     * A constraint or a column with its expression.
     *
     * @param definition all of it, as the source prints it
     * @param text just the expression
     * @param parsed null if it is not understood
     * @param enforced false for a constraint that the source only records
     */
    public record Clause(
            String name,
            String definition,
            String text,
            @Nullable Expression parsed,
            boolean enforced) {}
}
