package dev.literatim.follow;

import static java.util.stream.Collectors.joining;

import dev.literatim.catalog.Catalog;
import dev.literatim.catalog.TableState;
import dev.literatim.ddl.Ddl;
import dev.literatim.ddl.Statement;
import dev.literatim.mapping.Mapping;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.TableName;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Takes the tables that are set aside out of the follower's sight, as it starts. The target's catalog keeps each as
 * pending and without a definition, so its table there stays the pipeline's, and the first attempt that includes it
 * again reads it afresh. To the follower it is a table that is not included: no statement touches the target's table,
 * and if foreign keys cascade from it, it is watched as an outside table.
 */
record SetAsideTables(CatalogEditor editor, TableLifecycle lifecycle, Policy policy) {
    void leaveOut() {
        Catalog catalog = editor.catalog();
        // An outside table has had the name of each one that is coming back.
        catalog.tables().stream()
                .filter(table -> catalog.findAnywhere(table.name()) == null)
                .forEach(catalog::put);
        policy.filter().setAside().stream()
                .filter(policy.filter().whole()::includes)
                .sorted(Comparator.comparing(TableName::toString))
                .forEach(this::leaveOut);
    }

    private void leaveOut(TableName name) {
        Catalog catalog = editor.catalog();
        Optional<TableState> watched = Optional.ofNullable(catalog.findOutside(name));
        TableState table = catalog.tables().stream()
                .filter(one -> one.name().equals(name))
                .findFirst()
                .orElseGet(() -> lifecycle.enter(name, TableState.Phase.PENDING));
        lifecycle.suspend(table);
        watched.ifPresent(catalog::put);
        if (watched.isEmpty()
                && table.readable()
                && lifecycle.rowStates().expected().watchesParents()) {
            // It is forgotten again if nothing cascades from it.
            lifecycle
                    .outside()
                    .define(TableState.unknown(editor.nextId(), name, TableState.Phase.OUTSIDE), table.table());
        }
    }

    /** The follower takes a name that is set aside for one that is not included, but its rows do reach the target. */
    void requireSameRules(TableName from, TableName to) {
        Set<TableName> aside = policy.filter().setAside();
        if (!(aside.contains(from) || aside.contains(to))
                || !Stream.of(from, to).allMatch(policy.filter().whole()::includes)) {
            return;
        }
        policy.rowFilters().requireStillFiltered(from, to);
        TableState table = lifecycle.findAnywhere(from);
        if (table != null && table.definition() != null) {
            policy.mapping().requireStillHidden(table.table(), Ddl.renamed(table.table(), to));
        }
        // Any of them may have come to have this name since.
        editor.catalog().scope().remembered().stream()
                .filter(former -> former.table().equals(from) || aside.contains(former.table()))
                .flatMap(former -> former.hidden().stream())
                .forEach(column -> requireStillHidden(from, to, column.name()));
    }

    private void requireStillHidden(TableName from, TableName to, String column) {
        Mapping mapping = policy.mapping();
        if (mapping.level(to, column).compareTo(mapping.level(from, column)) > 0
                && mapping.revealed().stream().noneMatch(pattern -> pattern.matches(to, column))) {
            throw new Refusal(
                            "%s.%s is masked or left out, and the source has renamed it to %s.%2$s, which the rules hide less or not at all.%nHide %3$s.%2$s with --mask or --exclude-columns. Or, for what the target may show, run with --reveal %3$s.%2$s"
                                    .formatted(from, column, to))
                    .aboutPipeline();
        }
    }

    /** Without its definition, nothing shows whether a partition's rows are as hidden in the table that gets them. */
    void requireNothingTraded(Statement.AlterTable alter) {
        List<TableName> traders =
                Stream.concat(Stream.of(alter.name()), alter.others().stream()).toList();
        Optional<TableName> aside =
                traders.stream().filter(policy.filter().setAside()::contains).findFirst();
        boolean hides = editor.catalog().scope().remembered().stream()
                .anyMatch(
                        table -> policy.filter().setAside().contains(table.table()) && traders.contains(table.table()));
        if (!alter.others().isEmpty() && hides) {
            throw new Refusal(
                            "%s is set aside and has hidden columns, and the source has traded its rows with another table's.%nSee that --mask and --exclude-columns hide the same columns in both, and run: literatim recopy %s"
                                    .formatted(
                                            aside.orElseThrow(),
                                            traders.stream()
                                                    .map(TableName::toString)
                                                    .collect(joining(" "))))
                    .aboutPipeline();
        }
    }
}
