package dev.literatim.follow;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.literatim.catalog.Cascade;
import dev.literatim.catalog.SchemaOperation;
import dev.literatim.catalog.Scope;
import dev.literatim.catalog.TableState;
import dev.literatim.ddl.DdlException;
import dev.literatim.ddl.Statement;
import dev.literatim.mapping.Shaping;
import dev.literatim.schema.Collation;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import dev.literatim.text.Transcoder;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Applies logged DDL to the catalog. Whatever cannot be followed in place ends in a fresh copy of the table. */
public final class DdlFollower {
    private final CatalogEditor editor;
    private final TableLifecycle lifecycle;
    private final SnapshotScheduler scheduler;
    private final Policy policy;
    private final CurrentTable present;
    private final Renames renames;
    private final Alterations alterations;

    public DdlFollower(
            CatalogEditor editor,
            TableLifecycle lifecycle,
            SnapshotScheduler scheduler,
            Policy policy,
            CurrentTable present,
            Function<String, Transcoder> transcoders) {
        this.present = present;
        this.editor = editor;
        this.lifecycle = lifecycle;
        this.scheduler = scheduler;
        this.policy = policy;
        renames = new Renames(editor, lifecycle, policy);
        alterations = new Alterations(editor, lifecycle, policy, transcoders);
    }

    public void follow(Statement statement) {
        if (statement instanceof Statement.CreateTable create) {
            if (create.query() != null && makes(create.name(), create.ifNotExists())) {
                lifecycle.requireNotSelected(() -> scheduler.describe(create.name()));
            }
            create(
                    create.name(),
                    create.ifNotExists(),
                    () -> create.fillsItself() ? null : create.definition().apply(databaseCollation(create.name())));
        } else if (statement instanceof Statement.CreateTableLike like) {
            TableState model = lifecycle.find(like.model());
            // A pending table's definition may be the very thing that is out of date.
            create(
                    like.name(),
                    like.ifNotExists(),
                    () -> model == null || model.definition() == null || model.phase() == TableState.Phase.PENDING
                            ? null
                            : like.definition(model.table()));
        } else if (statement instanceof Statement.CreateSequence sequence) {
            readAfresh(sequence.name(), "it became a sequence");
        } else if (statement instanceof Statement.AlterTable alter) {
            alter(alter);
        } else if (statement instanceof Statement.RenameTables rename) {
            rename(rename.moves());
        } else if (statement instanceof Statement.DropTables drop) {
            drop.names().forEach(this::drop);
        } else if (statement instanceof Statement.DropViews drop) {
            drop.names().stream()
                    .filter(name -> lifecycle.find(name) != null)
                    .forEach(name -> readAfresh(name, "a view of its name was dropped"));
        } else if (statement instanceof Statement.Truncate truncate) {
            truncate(truncate.name());
        } else if (statement instanceof Statement.CreateDatabase create) {
            createDatabase(create);
        } else if (statement instanceof Statement.AlterDatabase alter) {
            setDatabase(alter.name(), alter.collation());
        } else if (statement instanceof Statement.DropDatabase drop) {
            dropDatabase(drop.name());
        } else if (statement instanceof Statement.Unreadable unreadable) {
            unreadable(unreadable);
        } else if (!(statement instanceof Statement.Harmless || statement instanceof Statement.TriggerChange)) {
            throw new IllegalArgumentException("Not DDL: " + statement);
        }
        lifecycle.reconcileDependencies();
    }

    private boolean makes(TableName name, boolean ifNotExists) {
        return policy.filter().includes(name) && !(ifNotExists && lifecycle.find(name) != null);
    }

    private void create(TableName name, boolean ifNotExists, Supplier<@Nullable Table> definition) {
        TableState watched = editor.catalog().findOutside(name);
        if (watched != null && !(ifNotExists && watched.readable())) {
            readAfresh(name, "it was created");
        }
        if (!ifNotExists && scheduler.logHasEveryTable() && lifecycle.ghosts().mayBeGuest(name)) {
            createGuest(name, definition);
        }
        if (!makes(name, ifNotExists)) {
            return;
        }
        drop(name);
        if (ifNotExists && present.isView(name)) {
            readAfresh(name, "a view may have had its name");
            return;
        }
        // Until the source's tables have been listed, IF NOT EXISTS may hide one that exists.
        boolean listed = editor.isListed();
        Table table = listed && editor.catalog().scope().databases().containsKey(name.database())
                ? defined(definition)
                : null;
        if (table == null || present.contradicts(table)) {
            readAfresh(name, "the log does not say what it holds");
        } else {
            lifecycle.create(table);
            lifecycle.rowStates().emptied(requireNonNull(lifecycle.find(name)).id());
        }
    }

    private void createGuest(TableName name, Supplier<@Nullable Table> definition) {
        drop(name);
        Table ghost = editor.catalog().scope().databases().containsKey(name.database()) ? defined(definition) : null;
        if (ghost != null && lifecycle.ghosts().standsFor(ghost) && !present.contradicts(ghost)) {
            lifecycle.createGuest(ghost);
            Optional.ofNullable(lifecycle.find(name))
                    .ifPresent(table -> lifecycle.rowStates().emptied(table.id()));
        }
    }

    private static @Nullable Table defined(Supplier<@Nullable Table> definition) {
        try {
            return definition.get();
        } catch (DdlException e) {
            return null;
        }
    }

    private Collation databaseCollation(TableName table) {
        return requireNonNull(editor.catalog().scope().databases().get(table.database()));
    }

    private void alter(Statement.AlterTable alter) {
        scheduler.touch(alter.name());
        new SetAsideTables(editor, lifecycle, policy).requireNothingTraded(alter);
        TableState table = editor.catalog().findAnywhere(alter.name());
        if (table != null && table.definition() != null) {
            Refusal.within(table.name(), () -> alterations.apply(table, alter));
        }
        if (!alter.newName().equals(alter.name())) {
            rename(List.of(new Statement.RenameTables.Move(alter.name(), alter.newName())));
            if (alter.clauses() > 1 && lifecycle.rowStates().expected().cascades()) {
                doubtChildren(alter);
            }
        }
        if (table != null && table.definition() != null && !table.outside()) {
            for (TableName other : alter.others().stream()
                    .filter(policy.filter().whole()::includes)
                    .toList()) {
                // Rows move both ways, between tables with the same columns.
                policy.mapping().requireStillHidden(table.table(), table.table().withName(other));
                policy.mapping().requireStillHidden(table.table().withName(other), table.table());
            }
        }
        alter.others().forEach(other -> readAfresh(other, "it traded rows with a partition of " + alter.name()));
    }

    /**
     * An ALTER that renames a parent while it copies it leaves the children's foreign keys behind, and the log does not
     * say whether it has copied. MySQL 8 even shows them with the new name, although they no longer cascade.
     */
    private void doubtChildren(Statement.AlterTable alter) {
        List<TableName> children = Cascade.from(editor.catalog(), alter.newName()).stream()
                .map(cascade -> editor.catalog().get(cascade.child()))
                .filter(TableState::readable)
                .map(TableState::name)
                .distinct()
                .toList();
        if (!children.isEmpty() && !present.showsTrueForeignKeys()) {
            throw new Refusal(
                            "An ALTER has renamed %s together with other changes, after which the source may no longer follow the foreign keys of %s.%nDrop those keys on the source and add them again. Then run: literatim recopy %s"
                                    .formatted(
                                            alter.name(),
                                            children.stream()
                                                    .map(TableName::toString)
                                                    .collect(joining(", ")),
                                            children.stream()
                                                    .map(TableName::toString)
                                                    .collect(joining(" "))))
                    .about(children);
        }
        children.forEach(child ->
                readAfresh(child, "its foreign key may not have followed " + alter.name() + " to its new name"));
    }

    private void rename(List<Statement.RenameTables.Move> moves) {
        for (Statement.RenameTables.Move move : moves) {
            scheduler.touch(move.from());
            scheduler.touch(move.to());
            lifecycle.nameMoves(move.from());
        }
        renames.apply(moves);
        // The name may be a view's, entered as a table by a CREATE TABLE IF NOT EXISTS that did nothing.
        moves.stream()
                .map(Statement.RenameTables.Move::to)
                .filter(name -> lifecycle.find(name) != null && present.isView(name))
                .forEach(name -> readAfresh(name, "a view has its name"));
    }

    private void drop(TableName name) {
        scheduler.touch(name);
        TableState table = lifecycle.find(name);
        TableState watched = editor.catalog().findOutside(name);
        if (table != null) {
            lifecycle.drop(table);
        } else if (watched != null) {
            lifecycle.outside().define(watched, null);
            lifecycle.rowStates().lose(watched.id());
        }
    }

    private void truncate(TableName name) {
        lifecycle.nameMoves(name);
        Optional.ofNullable(editor.catalog().findAnywhere(name))
                .ifPresent(any -> lifecycle.rowStates().emptied(any.id()));
        TableState table = lifecycle.find(name);
        if (table != null
                && table.owned()
                && policy.onDrop() == OnDrop.STOP
                && !lifecycle.ghosts().isGuest(table)) {
            throw TableLifecycle.stopped("truncated " + name).about(name);
        }
        if (table != null && table.phase() == TableState.Phase.LIVE) {
            editor.add(new SchemaOperation.Truncate(name));
            if (Shaping.hadHistory(table.choices())) {
                // A history follows the entries that a change has touched.
                lifecycle.put(table);
            }
        } else if (table != null && table.phase() == TableState.Phase.COPYING) {
            lifecycle.copyAgain(table, "it was truncated during its copy");
        }
    }

    private void createDatabase(Statement.CreateDatabase create) {
        if (create.orReplace()) {
            dropDatabase(create.name());
        }
        Scope scope = editor.catalog().scope();
        if (!create.ifNotExists()
                || (scope.filter() != null && !scope.databases().containsKey(create.name()))) {
            setDatabase(create.name(), create.collation());
        }
    }

    private void dropDatabase(String name) {
        Stream.concat(editor.catalog().tables().stream(), lifecycle.outside().all().stream())
                .map(TableState::name)
                .filter(table -> table.database().equals(name))
                .forEach(this::drop);
        setDatabase(name, null);
    }

    private void setDatabase(String name, @Nullable Collation collation) {
        if (policy.filter().mayInclude(name)) {
            scheduler.touchDatabase(name);
            editor.setDatabase(name, collation);
        }
    }

    private void unreadable(Statement.Unreadable statement) {
        String reason = "a statement could not be read (" + statement.reason() + ")";
        statement.tables().forEach(name -> readAfresh(name, reason));
        if (statement.tables().isEmpty()) {
            scheduler.discardLookup();
            lifecycle.startOver(reason);
        }
    }

    /** See {@link SnapshotScheduler#readAfresh}. */
    public void readAfresh(TableName name, String reason) {
        scheduler.readAfresh(name, reason);
    }
}
