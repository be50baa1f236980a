package dev.literatim.compare;

import java.util.List;

/** A table as the target holds it. */
public interface TableCopy {
    /** The first has the table's own rows. */
    List<View> views();

    /**
     * Reads the target once, and hands each view's rows to the consumer at its index.
     *
     * @param located whether each row ends with the cells by which a repair finds it again
     */
    void scan(KeyRange range, boolean located, List<Rows> views);
}
