package dev.literatim.sink.sql;

import dev.literatim.catalog.Catalog;
import dev.literatim.catalog.Step;
import dev.literatim.catalog.TableState;
import java.util.List;
import java.util.function.Consumer;

/** Sees to it that what the user has added to the target's tables outlives the steps that change or replace them. */
final class Additions {
    private final Control control;

    Additions(Control control) {
        this.control = control;
    }

    /** Has each step taken in turn. The catalog is as it was before the first. */
    void around(List<Step> steps, Catalog catalog, Consumer<Step> take) {
        steps.forEach(take);
    }

    void swapIn(TableState table) {
        control.tables().replacement().swapIn(control.place(table), table.name());
    }
}
