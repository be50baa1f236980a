package dev.literatim.sink.sql;

import dev.literatim.catalog.Catalog;
import dev.literatim.catalog.CatalogChange;
import dev.literatim.catalog.Step;
import dev.literatim.catalog.TableState;
import java.util.function.Consumer;

/** Sees to it that what the user has added to the target's tables outlives the steps that change or replace them. */
final class Additions {
    private final Control control;

    Additions(Control control) {
        this.control = control;
    }

    /** Has each step taken in turn. The catalog is as it was before the first. */
    void around(CatalogChange change, Catalog catalog, Consumer<Step> take) {
        change.steps().forEach(take);
    }

    void swapIn(TableState table) {
        control.tables().replacement().swapIn(control.place(table), table.name());
    }
}
