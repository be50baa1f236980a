package dev.literatim.sink.sql;

import dev.literatim.connector.ApplicationDatabase;
import dev.literatim.connector.ApplicationDatabase.Omission;
import dev.literatim.connector.ControlRecord;
import dev.literatim.connector.Finding;
import dev.literatim.connector.Finishing;
import dev.literatim.encode.Format;
import dev.literatim.position.Position;
import dev.literatim.schema.Column;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The cut-over's connection to a SQL target. */
record SqlCutover(Control control) implements ApplicationDatabase.Session {
    @Override
    public Optional<Position> lock() {
        return new SqlCopy(control).lock();
    }

    @Override
    public Format format() {
        return control.session().dialect().format();
    }

    @Override
    public boolean isApplications(TableName table) {
        return control.session().dialect().isApplications(table);
    }

    @Override
    public Map<Integer, Omission> omissions(Table table) {
        Dialect dialect = control.session().dialect();
        Inspector inspector = control.session().inspector();
        TargetTable found = read(table);
        List<TriggerCode> triggers = triggersBefore(TargetTable.Event.INSERT, table, found);
        Map<String, Omission> byName = found.columns().stream()
                .collect(Collectors.toMap(
                        field -> inspector.canonicalColumn(dialect.quote(field.name())),
                        field -> omission(field, triggers)));
        return table.columns().stream()
                .collect(Collectors.toMap(
                        Column::id,
                        column ->
                                byName.getOrDefault(inspector.canonicalColumn(dialect.quote(column)), Omission.NULL)));
    }

    @Override
    public boolean setsOnUpdate(Table table, Column column) {
        return triggersBefore(TargetTable.Event.UPDATE, table, read(table)).stream()
                .anyMatch(code -> code.sets(column.name().toLowerCase(Locale.ROOT)));
    }

    private TargetTable read(Table table) {
        return control.session().inspector().read(List.of(table.name())).getOrDefault(table.name(), new TargetTable());
    }

    private List<TriggerCode> triggersBefore(TargetTable.Event event, Table table, TargetTable found) {
        SqlSession session = control.session();
        List<TargetTable.Trigger> aside = isApplications(table.name())
                ? session.dialect().premade(session).orElseThrow().disabledTriggers(table.name())
                : List.of();
        return Stream.concat(found.triggers().stream(), aside.stream())
                .filter(trigger -> trigger.before() && trigger.events().contains(event))
                .flatMap(trigger -> Stream.ofNullable(trigger.body()))
                .map(TriggerCode::new)
                .toList();
    }

    private static Omission omission(TargetTable.Field field, List<TriggerCode> triggers) {
        if (field.filling() == TargetTable.Filling.COUNTER || field.initial().startsWith("nextval(")) {
            return Omission.COUNTED;
        }
        boolean filled = field.filling() != TargetTable.Filling.DEFAULT
                || !field.initial().matches("(?i)|NULL(::.*)?")
                || triggers.stream().anyMatch(code -> code.sets(field.name().toLowerCase(Locale.ROOT)));
        return filled ? Omission.FILLED : field.nullable() ? Omission.NULL : Omission.REJECTED;
    }

    @Override
    public Map<String, List<Finishing.Way>> restorations(Set<TableName> tables, List<Finding> left) {
        return new Suspensions(control).restorations(tables, left);
    }

    @Override
    public void finishPipeline() {
        Control.Head head = control.head().orElseThrow();
        if (!control.claim(head, head.owner())) {
            throw new IllegalStateException("The pipeline was not locked");
        }
        new ControlRecords(control).write(new ControlRecord.CutOver(System.currentTimeMillis(), null));
        control.session().commit();
    }

    @Override
    public <T> T plan(Function<Finishing, T> reader) {
        SqlSession session = control.session();
        T plan = reader.apply(session.dialect().finishing(session));
        session.rollBack();
        return plan;
    }

    @Override
    public Optional<String> run(Finishing.Way way) {
        SqlSession session = control.session();
        try {
            session.lockRetry()
                    .repeating(() -> way.around().accept(() -> way.statements().forEach(session::execute)));
            session.commit();
            return Optional.empty();
        } catch (Refusal refusal) {
            session.rollBack();
            return Optional.of(
                    refusal instanceof SqlSession.Rejected rejected
                            ? rejected.answer()
                            : String.valueOf(refusal.getMessage()).replaceAll("\\R", " "));
        }
    }

    @Override
    public void close() {
        control.session().close();
    }
}
