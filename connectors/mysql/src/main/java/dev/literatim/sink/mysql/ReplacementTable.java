package dev.literatim.sink.mysql;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.literatim.schema.Column;
import dev.literatim.schema.Index;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.TableName;
import dev.literatim.sink.sql.ColumnPlan;
import dev.literatim.sink.sql.Dialect;
import dev.literatim.sink.sql.Lineage;
import dev.literatim.sink.sql.Replacement.Swap;
import dev.literatim.sink.sql.SqlSession;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Builds the table that follows one to which the user has added: a likeness of the old one, altered to the new
 * definition while it is empty, and filled from the new copy. The old table is only read.
 */
final class ReplacementTable {
    private final SqlSession session;
    private final Dialect dialect;
    private final MySqlTypes types;
    private final Swap swap;
    private final TableName next;
    private final ShowCreateTable old;
    private final Attachments attachments;
    private final ColumnPlan plan;
    private final PresentColumns present;
    private final ColumnUsers columnUsers;

    ReplacementTable(SqlSession session, MySqlTypes types, Swap swap, TableName next) {
        this.session = session;
        this.types = types;
        this.swap = swap;
        this.next = next;
        dialect = session.dialect();
        old = ShowCreateTable.of(session, swap.name());
        attachments = new Attachments(session, swap.name());
        plan = ColumnPlan.of(session, swap, List.copyOf(old.columns().keySet()));
        present = new PresentColumns(session, types, swap.name(), old, this::renamed);
        columnUsers = new ColumnUsers(session, swap.name());
    }

    /** Describes the columns, indexes, constraints and triggers that the user has added to a table. */
    static List<String> userObjects(SqlSession session, TableName table, ShowCreateTable shown, Lineage lineage) {
        Dialect dialect = session.dialect();
        Attachments attachments = new Attachments(session, table);
        return Stream.of(
                        lineage.strangers(dialect, List.copyOf(shown.columns().keySet())).stream(),
                        shown.columns().entrySet().stream()
                                .filter(column -> !column.getValue().isEmpty())
                                .map(column -> column.getKey() + column.getValue()),
                        shown.indexes().entrySet().stream()
                                .filter(index -> !ours(dialect, shown, lineage, index.getKey())
                                        || !index.getValue().endsWith(")"))
                                .map(index -> "the index " + index.getKey()),
                        shown.checks().keySet().stream().map(name -> "the check " + name),
                        shown.others().stream(),
                        attachments.triggers().stream().map(name -> "the trigger " + name),
                        attachments.references().stream().map(Attachments.Reference::description))
                .flatMap(kind -> kind)
                .toList();
    }

    private static boolean ours(Dialect dialect, ShowCreateTable shown, Lineage lineage, String index) {
        if (lineage.columns().isEmpty()) {
            return true;
        }
        return index.equals(ShowCreateTable.PRIMARY)
                ? shown.columnsOf(index)
                        .equals(lineage.keyAmong(
                                dialect, List.copyOf(shown.columns().keySet())))
                : Stream.concat(lineage.indexes().stream(), Stream.of(MySqlIndex.ROWS))
                        .map(dialect::quote)
                        .anyMatch(index::equalsIgnoreCase);
    }

    /** Without a lineage, an index is the job's if the new copy has one of its name, or has none of its columns. */
    private boolean ours(String index) {
        if (!swap.lineage().columns().isEmpty()) {
            return ours(dialect, old, swap.lineage(), index);
        }
        List<String> dropped =
                plan.dropped().stream().map(ColumnPlan.Dropped::name).toList();
        return dropped.containsAll(old.columnsOf(index))
                || Stream.concat(
                                MySqlIndex.of(dialect, swap.fresh().table()).stream()
                                        .map(one -> one.source().name()),
                                Stream.of("PRIMARY", MySqlIndex.ROWS))
                        .map(dialect::quote)
                        .anyMatch(index::equalsIgnoreCase);
    }

    /** Otherwise the new copy can serve as it is. */
    boolean needed() {
        return !userObjects(session, swap.name(), old, swap.lineage()).isEmpty()
                || !old.indexes().keySet().stream().allMatch(this::ours)
                || !old.options()
                        .equals(ShowCreateTable.of(session, swap.fresh().name()).options())
                || plan.dropped().stream()
                        .anyMatch(column -> !columnUsers.of(column.name()).isEmpty())
                || plan.matches().stream().anyMatch(this::concernsTheUser);
    }

    private boolean concernsTheUser(ColumnPlan.Match match) {
        String former = match.former();
        return former != null
                && (present.keepsType(swap.fresh().table(), match.column(), former, made(match))
                        || (!former.equalsIgnoreCase(dialect.quote(match.column()))
                                && !columnUsers.of(former).isEmpty()));
    }

    private static @Nullable Column made(ColumnPlan.Match match) {
        return match.origin() == null ? null : match.origin().column();
    }

    /** Makes it without rows, and tries out on it what it can be given only once the old table is gone. */
    void make() {
        if (ShowCreateTable.masked(old.options()).contains("WITH SYSTEM VERSIONING")) {
            throw new Refusal(
                    "A new copy of %s would lose the history that the target keeps of it.%nSave that, run this, and run again: ALTER TABLE %s DROP SYSTEM VERSIONING;"
                            .formatted(swap.name(), dialect.quote(swap.name())));
        }
        List<String> clauses = clauses();
        plan.users().stream()
                .filter(column -> !attributes(column).matches("(?s) (DEFAULT|GENERATED|AUTO_INCREMENT).*"))
                .forEach(column -> plan.requireKey(session, swap.name(), column));
        String table = dialect.quote(next);
        keeping("what was added to it", () -> {
            session.execute("CREATE TABLE " + table + " LIKE " + dialect.quote(swap.name()));
            String options = ShowCreateTable.of(session, next).options();
            if (!options.equals(old.options())) {
                throw new Refusal(
                        "A new copy of %s would have the options%s in place of%s.%nGive the table the first, and run again. It is as it was."
                                .formatted(swap.name(), options, old.options())
                                .replaceAll("\\R(?!Give)", " "));
            }
            session.execute("ALTER TABLE " + table + " " + String.join(", ", clauses));
        });
        List<String> trials = new ArrayList<>();
        UnaryOperator<String> naming = unused -> {
            trials.add(dialect.quote(next.table() + "_" + trials.size()));
            return trials.get(trials.size() - 1);
        };
        List<DeferredAttachment> chores = attachments.chores(old, next, naming, this::renamed);
        for (int i = 0; i < chores.size(); i++) {
            DeferredAttachment chore = chores.get(i);
            keeping(chore.what(), () -> chore.run(session));
            session.execute(
                    chore.unless() == null
                            ? chore.statements().get(0)
                            : "ALTER TABLE " + table + " DROP FOREIGN KEY " + trials.get(i));
        }
    }

    private String attributes(String column) {
        return requireNonNull(old.columns().get(column));
    }

    private String renamed(String former) {
        return plan.matches().stream()
                .filter(match -> former.equals(match.former()))
                .map(match -> dialect.quote(match.column()))
                .findFirst()
                .orElse(former);
    }

    private List<String> clauses() {
        List<String> clauses = new ArrayList<>();
        List<Attachments.Reference> references = attachments.references();
        plan.dropped().forEach(column -> clauses.add(drop(column, references)));
        String place = " FIRST";
        for (ColumnPlan.Match match : plan.matches()) {
            clauses.add(column(match) + place);
            place = " AFTER " + dialect.quote(match.column());
            references.stream()
                    .filter(reference -> reference.column().equalsIgnoreCase(match.former()))
                    .forEach(reference -> requireSame(match, reference));
        }
        List<MySqlIndex> open =
                new ArrayList<>(MySqlIndex.of(dialect, swap.fresh().table()));
        for (Map.Entry<String, String> index : old.indexes().entrySet()) {
            boolean primary = index.getKey().equals(ShowCreateTable.PRIMARY);
            boolean same = old.columnsOf(index.getKey()).stream()
                            .allMatch(column -> renamed(column).equals(column))
                    && open.removeIf(one -> index.getValue()
                            .replace(" ", "")
                            .startsWith(one.clause().replace(" ", "")));
            if (!same && ours(index.getKey())) {
                clauses.add("DROP INDEX " + index.getKey());
            } else if (primary) {
                // The user's own key, such as one with the partitioning column, stays.
                open.removeIf(one -> one.source().kind() == Index.Kind.PRIMARY);
            }
        }
        open.forEach(index -> clauses.add("ADD " + index.clause()));
        if (!old.options().matches("(?is) ENGINE=(InnoDB|RocksDB)\\b.*")) {
            clauses.add("ENGINE = InnoDB, ROW_FORMAT = DEFAULT");
        }
        return clauses;
    }

    private String column(ColumnPlan.Match match) {
        String former = match.former();
        if (former == null || attributes(former).startsWith(" GENERATED")) {
            return (former == null ? "" : "DROP COLUMN " + former + ", ") + "ADD COLUMN "
                    + types.definition(match.column(), match.column().nullable());
        }
        columnUsers.requireRenamable(former, dialect.quote(match.column()));
        return "CHANGE " + former + " " + present.definition(swap.fresh().table(), match.column(), former, made(match));
    }

    private String drop(ColumnPlan.Dropped column, List<Attachments.Reference> references) {
        List<String> users = Stream.of(
                        old.indexes().keySet().stream()
                                .filter(index ->
                                        !ours(index) && old.columnsOf(index).contains(column.name()))
                                .map(index -> "the index " + index),
                        old.checks().entrySet().stream()
                                .filter(check ->
                                        ShowCreateTable.names(check.getValue()).contains(column.name()))
                                .map(check -> "the check " + check.getKey()),
                        references.stream()
                                .filter(reference -> reference.column().equalsIgnoreCase(column.name()))
                                .map(Attachments.Reference::description),
                        columnUsers.of(column.name()).stream())
                .flatMap(kind -> kind)
                .toList();
        if (users.isEmpty()) {
            return "DROP COLUMN " + column.name();
        }
        if (swap.aside() == null || !column.bySource()) {
            throw ColumnPlan.stranded(swap.name(), column.name(), users);
        }
        // The user asked to keep dropped columns, and has built on this one.
        Lineage.Origin origin = requireNonNull(
                swap.lineage().among(dialect, List.of(column.name())).get(column.name()));
        return "MODIFY " + types.definition(origin.column(), true) + attributes(column.name());
    }

    private void requireSame(ColumnPlan.Match match, Attachments.Reference reference) {
        Lineage.Origin origin = match.origin();
        if (origin != null && !types.definition(origin.column(), true).equals(types.definition(match.column(), true))) {
            throw new Refusal(
                    "The source has changed the column %s of %s, to which %s refers.%nDrop that key, run again, and then add it anew. The old table is as it was."
                            .formatted(match.former(), swap.name(), reference.description()));
        }
    }

    /** Rows that the old table had keep their values in the user's columns, and the others get the defaults. */
    void fill() {
        List<String> columns =
                swap.fresh().table().columns().stream().map(dialect::quote).toList();
        List<String> carried = plan.key().isEmpty()
                ? List.of()
                : plan.users().stream()
                        .filter(column -> !attributes(column).startsWith(" GENERATED"))
                        .toList();
        String into = "INSERT INTO " + dialect.quote(next) + " (" + String.join(", ", columns);
        String values =
                ") SELECT " + columns.stream().map(column -> "n." + column).collect(joining(", "));
        String from = " FROM " + dialect.quote(swap.fresh().name()) + " n";
        String paired = dialect.quote(swap.name()) + " o ON "
                + plan.key().stream()
                        .map(match -> "o." + match.former() + " = n." + dialect.quote(match.column()))
                        .collect(joining(" AND "));
        keeping("what was added to it", () -> {
            if (carried.isEmpty()) {
                session.execute(into + values + from);
            } else {
                session.execute(into + ", " + String.join(", ", carried) + values
                        + carried.stream().map(column -> ", o." + column).collect(joining()) + from + " JOIN "
                        + paired);
                session.execute(into + values + from + " LEFT JOIN " + paired + " WHERE o."
                        + plan.key().get(0).former() + " IS NULL");
            }
        });
    }

    /** What is left to do once it has the old table's name. */
    List<DeferredAttachment> afterwards() {
        List<DeferredAttachment> chores = new ArrayList<>();
        // MySQL names the checks of a likeness after its table, and renames them with it.
        List<String> made = ShowCreateTable.of(session, next).checks().keySet().stream()
                .map(name -> name.replace(
                        "`" + next.table() + "_chk_", "`" + swap.name().table().replace("`", "``") + "_chk_"))
                .toList();
        old.checks().keySet().stream()
                .filter(name -> !made.contains(name))
                .findFirst()
                .ifPresent(lost -> chores.add(new DeferredAttachment(
                        "the names of its checks",
                        List.of(Stream.concat(
                                        made.stream().map(name -> "DROP CHECK " + name),
                                        old.checks().entrySet().stream()
                                                .map(check -> "ADD CONSTRAINT " + check.getKey() + check.getValue()))
                                .collect(joining(", ", "ALTER TABLE " + dialect.quote(swap.name()) + " ", ""))),
                        Attachments.hasConstraint(dialect, swap.name(), lost),
                        null)));
        chores.addAll(attachments.chores(old, swap.name(), UnaryOperator.identity(), this::renamed));
        return chores;
    }

    private void keeping(String what, Runnable work) {
        try {
            work.run();
        } catch (SqlSession.Rejected rejected) {
            throw new Refusal(
                    "%s cannot take its new copy and keep %s in the target: %s%nGrant the job's user any privilege that this names, or else drop or change the object, and run again. The old table is as it was."
                            .formatted(swap.name(), what, rejected.answer()),
                    rejected);
        }
    }
}
