package dev.literatim.sink.sql;

import dev.literatim.connector.ApplicationDatabase;
import dev.literatim.connector.ControlRecord;
import dev.literatim.connector.Finding;
import dev.literatim.connector.Finishing;
import dev.literatim.encode.Format;
import dev.literatim.position.Position;
import dev.literatim.schema.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** A SQL target as the application's next database. */
record SqlDatabase(SqlTarget target) implements ApplicationDatabase {
    @Override
    public List<String> script(List<Table> tables, List<Finding> findings) {
        try (SqlCopy copy = target.openCopy()) {
            List<String> statements = new ArrayList<>(copy.missingControlTables());
            tables.stream()
                    .map(table -> table.name().database())
                    .distinct()
                    .map(copy.tables()::createSchema)
                    .forEach(statements::add);
            tables.forEach(table -> Finding.collecting(
                    findings, () -> statements.addAll(copy.tables().script(new PhysicalTable(table.name(), table)))));
            return statements;
        }
    }

    @Override
    public boolean keepsCollations() {
        return target.dialect().keepsCollations();
    }

    @Override
    public Format unmappedFormat() {
        return target.dialect().format();
    }

    @Override
    public Session openCutover() {
        return new Cutover(target.connect());
    }

    private record Cutover(Control control) implements Session {
        @Override
        public Optional<Position> lock() {
            return new SqlCopy(control).lock();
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
        public Optional<String> run(List<String> statements) {
            SqlSession session = control.session();
            try {
                session.lockRetry().repeating(() -> statements.forEach(session::execute));
                session.commit();
                return Optional.empty();
            } catch (SqlSession.Rejected rejected) {
                session.rollBack();
                return Optional.of(rejected.answer());
            }
        }

        @Override
        public void close() {
            control.session().close();
        }
    }
}
