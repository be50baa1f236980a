package dev.literatim.sink.postgres;

import dev.literatim.connector.Finishing.Way;
import dev.literatim.connector.Formula;
import dev.literatim.schema.Column;
import dev.literatim.schema.Table;
import dev.literatim.sink.sql.SqlFinishing;
import dev.literatim.sink.sql.SqlSession;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;

/** Carries over the source's expressions, each once the target has been seen to compute what the source does. */
record PostgresTranslations(SqlSession session, PostgresDialect dialect) {

    Optional<String> initial(Formula formula, Column column, Function<String, Optional<byte[]>> source) {
        return new PostgresFormula(dialect, formula, null, false)
                .valueOf(column)
                .filter(value -> source.apply(formula.sampled())
                        .flatMap(new PostgresFormula(dialect, formula, null, true)::gives)
                        .filter(this::isTrue)
                        .isPresent());
    }

    private boolean isTrue(String condition) {
        try {
            return !session.strings("SELECT 1 WHERE " + condition).isEmpty();
        } catch (SqlSession.Rejected rejected) {
            session.rollBack();
            return false;
        }
    }

    /**
     * PostgreSQL cannot make a column generated once it exists, so a trigger computes it. Triggers fire in the order of
     * their names: these after on_update, and each after those of the columns that it may read.
     */
    Optional<List<Way>> generated(Formula formula, Column column) {
        Table table = formula.mapped();

        String name = dialect.quote(column);
        String trigger =
                String.format(Locale.ROOT, "recompute_%04d_%s", table.columns().indexOf(column) + 1, column.name());
        return PostgresFormula.onRows(dialect, formula, "")
                .valueOf(column)
                .filter(value -> SqlFinishing.holdsForNone(
                        session,
                        table,
                        name + "::" + typeOf(table, column) + "::text IS DISTINCT FROM " + value + "::text"))
                .flatMap(proven ->
                        PostgresFormula.onRows(dialect, formula, "NEW.").valueOf(column))
                .map(value -> new PostgresTrigger(dialect, table.name(), trigger)
                        .ways("INSERT OR UPDATE", "", "BEGIN NEW." + name + " := " + value + "; RETURN NEW; END"));
    }

    private String typeOf(Table table, Column column) {
        return dialect.type(table, column).replaceFirst("^varchar.*", "text");
    }

    Optional<List<Way>> check(Formula formula) {
        Table table = formula.mapped();
        String own = formula.clause().name();
        // MariaDB names a column's own constraint after it.
        String name = dialect.quote(
                formula.source().findColumn(own).isPresent() || own.endsWith("_values") ? own + "_check" : own);
        return PostgresFormula.onRows(dialect, formula, "")
                .condition()
                .filter(condition -> SqlFinishing.holdsForNone(session, table, "NOT " + condition))
                .map(condition -> Way.only(
                        dialect.altering(table.name()) + "DROP CONSTRAINT IF EXISTS " + name + ", ADD CONSTRAINT "
                                + name + " CHECK (" + condition + ")",
                        "COMMENT ON CONSTRAINT " + name + " ON " + dialect.quote(table.name()) + " IS "
                                + PostgresTrigger.SIGNATURE));
    }
}
