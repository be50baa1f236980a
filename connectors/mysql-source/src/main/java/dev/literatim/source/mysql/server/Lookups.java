package dev.literatim.source.mysql.server;

import dev.literatim.capture.SourceSettings;
import dev.literatim.follow.CurrentTable;
import dev.literatim.net.MySqlGrants;
import dev.literatim.position.Position;
import dev.literatim.query.Selects;
import dev.literatim.query.SourceSql;
import dev.literatim.query.VirtualColumns;
import dev.literatim.schema.Column;
import dev.literatim.schema.Engine;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Asks the source about single names, on a connection that it opens when it first needs one. It belongs to one thread.
 */
public final class Lookups implements CurrentTable, AutoCloseable {
    private static final Pattern UNION = Pattern.compile("\\bUNION=\\(((?:`(?:[^`]|``)*+`[.,]?)*+)\\)");
    private static final Pattern NAME = Pattern.compile("(?:`((?:[^`]|``)*+)`\\.)?`((?:[^`]|``)*+)`");
    private static final int NO_DATABASE = 1046;
    private static final int NO_SUCH_FUNCTION = 1305;

    private final SourceSettings settings;
    private final boolean foldsNames;
    private final LazyConnection source;

    public Lookups(SourceSettings settings, boolean foldsNames) {
        this.settings = settings;
        this.foldsNames = foldsNames;
        source = new LazyConnection(settings.server());
    }

    /** In lower case, and empty text for a view. There is none if the user sees nothing of that name. */
    public Optional<String> engine(TableName name) {
        return source
                .get()
                .rows("SELECT engine FROM information_schema.tables WHERE table_schema = %s AND table_name = %s"
                        .formatted(SourceSql.text(name.database()), SourceSql.text(name.table())))
                .stream()
                .findFirst()
                .map(row -> row.get(0).toLowerCase(Locale.ROOT));
    }

    @Override
    public boolean isView(TableName name) {
        return engine(name).filter(String::isEmpty).isPresent();
    }

    // A session's default engine is not logged, and a server may put another in the place of the one that is named.
    @Override
    public boolean contradicts(Table table) {
        return engine(table.name())
                        .filter(engine -> !engine.equals(table.engine()))
                        .isPresent()
                || unfit(table);
    }

    /** Whether reading the table afresh would refuse it, unless it has changed. */
    public boolean unfit(Table table) {
        return !Engine.of(table.engine()).followed()
                || Definitions.padsUnpredictably(source.get(), table)
                || !VirtualColumns.unsteady(
                                table,
                                column -> !stored(table.name(), column),
                                settings.policy().mapping())
                        .isEmpty();
    }

    private boolean stored(TableName table, Column column) {
        return !source.get()
                .rows(
                        "SELECT 1 FROM information_schema.columns WHERE table_schema = %s AND table_name = %s AND column_name = %s AND extra REGEXP 'STORED|PERSISTENT'"
                                .formatted(
                                        SourceSql.text(table.database()),
                                        SourceSql.text(table.table()),
                                        SourceSql.text(column.name())))
                .isEmpty();
    }

    /**
     * The tables beneath a MERGE table. There is no answer if the table is gone, and none are named if the user may not
     * see it.
     */
    public Optional<List<TableName>> beneath(TableName name) {
        try {
            Matcher union = UNION.matcher(source.get()
                    .rows("SHOW CREATE TABLE " + SourceSql.name(name))
                    .get(0)
                    .get(1));
            return Optional.of(
                    !union.find()
                            ? List.of()
                            : NAME.matcher(union.group(1))
                                    .results()
                                    .map(one -> new TableName(
                                            one.group(1) == null ? name.database() : plain(one.group(1)),
                                            plain(one.group(2))))
                                    .toList());
        } catch (SourceError e) {
            if (!e.noSuchTable() && !e.denied()) {
                throw e;
            }
            return e.denied() ? Optional.of(List.of()) : Optional.empty();
        }
    }

    private String plain(String quoted) {
        return Definitions.fold(quoted.replace("``", "`"), foldsNames);
    }

    /** There is no answer if the user may not see the table's triggers. */
    public Optional<Boolean> hasTriggers(TableName name) {
        boolean found = !source.get()
                .rows(
                        "SELECT 1 FROM information_schema.triggers WHERE event_object_schema = %s AND event_object_table = %s"
                                .formatted(SourceSql.text(name.database()), SourceSql.text(name.table())))
                .isEmpty();
        MySqlGrants grants = new MySqlGrants(
                source.get().rows("SHOW GRANTS").stream().map(row -> row.get(0)).toList());
        return found || grants.allow("TRIGGER", name.database()) ? Optional.of(found) : Optional.empty();
    }

    /** The server looks for a stored function only if it has no keyword or function of that name itself. */
    public boolean mayBeStoredFunction(String word) {
        if (!word.matches("\\w+")) {
            return true;
        }
        try {
            source.get().execute("PREPARE literatim FROM 'SELECT " + word + "()'");
            return false;
        } catch (SourceError e) {
            return e.code() == NO_DATABASE || e.code() == NO_SUCH_FUNCTION || e.denied();
        }
    }

    public Position logged() {
        return SourcePositions.atLeastVisible(source.get());
    }

    /** How many rows the table has with these values in these columns. Empty if it is no longer so defined. */
    public OptionalLong count(TableName table, List<Column> columns, List<List<String>> values) {
        try {
            return OptionalLong.of(Long.parseLong(source.get()
                    .value("SELECT COUNT(*) FROM " + SourceSql.name(table) + Selects.where(columns, values))));
        } catch (SourceError e) {
            if (!e.meansAltered() && !e.noSuchTable() && !e.denied()) {
                throw e;
            }
            return OptionalLong.empty();
        }
    }

    public String account() {
        return SourceSql.account(source.get());
    }

    /** May be called from any thread. */
    @Override
    public void close() {
        source.close();
    }

    @Override
    public boolean showsTrueForeignKeys() {
        return !source.get().version().mySqlAtLeast(80_000);
    }
}
