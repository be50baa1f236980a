package dev.literatim.compare;

import java.util.List;
import java.util.function.UnaryOperator;

/**
 * Rows that the source and the target should hold alike: a table's own, or those of another that are joined into it.
 *
 * @param key the positions of the cells that identify a row, which are all of them if it is keyless
 * @param from the table or the join in the source's SQL
 * @param expressions what to select from it, one for each name
 * @param locators more expressions, by which a repair finds the row again
 * @param spelling turns the source's cells into those to compare
 */
public record View(
        List<String> names,
        List<Reading.Look> looks,
        int[] key,
        boolean keyless,
        String from,
        List<String> expressions,
        List<String> locators,
        UnaryOperator<Rows> spelling) {
    /** The same rows, as the open versions of the table's history should hold them. */
    public View inHistory() {
        return new View(
                names.stream().map(name -> "history." + name).toList(),
                looks,
                key,
                keyless,
                from,
                expressions,
                locators,
                spelling);
    }
}
