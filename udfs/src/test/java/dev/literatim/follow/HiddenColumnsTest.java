package dev.literatim.follow;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.literatim.catalog.PipelineState;
import dev.literatim.catalog.Progress;
import dev.literatim.catalog.Scope;
import dev.literatim.catalog.StateJson;
import dev.literatim.catalog.TableFilter;
import dev.literatim.catalog.TableState;
import dev.literatim.ddl.Sample;
import dev.literatim.encode.MySqlFormat;
import dev.literatim.mapping.ColumnPattern;
import dev.literatim.mapping.Mapping;
import dev.literatim.mapping.Mask;
import dev.literatim.mapping.Naming;
import dev.literatim.mapping.Shaping;
import dev.literatim.mapping.TablePattern;
import dev.literatim.position.Position;
import dev.literatim.schema.Collation;
import dev.literatim.schema.Column;
import dev.literatim.schema.Fill;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.TableName;
import dev.literatim.text.Transcoder;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each scenario is one pipeline over the database d, whose state goes through its stored form between runs. */
class HiddenColumnsTest {
    private static final String USERS =
            "users (id INT PRIMARY KEY, email VARCHAR(40) DEFAULT 'secret', nick VARCHAR(40))";
    private static final String MASK = "users.email=constant:x";

    private final Map<TableName, SchemaLookup.Finding> source = new LinkedHashMap<>();
    private Set<TableName> setAside = Set.of();
    private Shaping shaping = Shaping.NONE;
    private PipelineState state = new PipelineState(
            StateJson.read("{\"position\":\"\",\"prepared\":{}}", Progress.class), Scope.UNKNOWN, List.of());

    private void sourceHas(String... tables) {
        source.clear();
        for (String definition : tables) {
            TableName name = new TableName("d", definition.substring(0, definition.indexOf(' ')));
            String columns = definition.substring(definition.indexOf('(') + 1, definition.length() - 1);
            source.put(name, new SchemaLookup.Found(Sample.MYSQL.table(columns).withName(name)));
        }
    }

    private SchemaLookup lookup(Set<TableName> names, @Nullable TableFilter all, Predicate<TableName> known) {
        Map<TableName, SchemaLookup.Finding> found = new LinkedHashMap<>();
        source.forEach((name, table) -> {
            if (all != null && all.includes(name) && !known.test(name)) {
                found.put(name, table);
            }
        });
        names.forEach(name -> found.put(name, source.getOrDefault(name, new SchemaLookup.Missing())));
        return new SchemaLookup(
                Position.EMPTY, found, all == null ? null : Map.of("d", Collation.named("utf8mb4_general_ci")));
    }

    /** A rule is a mask, or a column to reveal. Besides DDL, the log may hold "recopy", "purge" and "fill TABLE". */
    private void run(String rules, String... log) {
        List<String> words = rules.isEmpty() ? List.of() : List.of(rules.split(" ", -1));
        Mapping mapping = new Mapping(
                Naming.SAME,
                List.of(),
                words.stream()
                        .filter(word -> word.contains("="))
                        .map(word -> Mask.parse(word, "d", "key"))
                        .toList(),
                words.stream()
                        .filter(word -> !word.contains("="))
                        .map(word -> ColumnPattern.parse(word, "d"))
                        .toList(),
                List.of(),
                List.of(),
                shaping);
        Policy policy = new Policy(
                        new TableFilter(List.of("d.*"), List.of("d.tmp")),
                        OnDrop.FOLLOW,
                        mapping.over(new MySqlFormat()),
                        mapping)
                .without(setAside);
        CatalogEditor editor = new CatalogEditor(state, null);
        TableLifecycle lifecycle = new TableLifecycle(editor, policy);
        SnapshotScheduler scheduler = new SnapshotScheduler(editor, lifecycle, policy, this::lookup, null);
        DdlFollower ddl = new DdlFollower(
                editor,
                lifecycle,
                scheduler,
                policy,
                CurrentTable.UNKNOWN,
                charset -> Transcoder.forUnicode(charset).orElseThrow());
        lifecycle.reconcile();
        for (String entry : log) {
            switch (entry) {
                case "recopy" -> ddl.readAfresh(new TableName("d", "users"), "that was asked for");
                case "purge" -> lifecycle.startOver("the binlog was purged");
                case "fill report" -> lifecycle.filledByQuery(new TableName("d", "report"));
                default -> ddl.follow(Sample.MYSQL.parse(entry));
            }
        }
        store(editor);
        scheduler.advance(Position.EMPTY::contains, () -> {});
        editor.catalog().copyingAfter(0).forEach(table -> lifecycle.finish(table.copy(), null, null));
        store(editor);
    }

    private void store(CatalogEditor editor) {
        Progress progress = StateJson.read(
                "{\"position\":\"\",\"prepared\":{},\"lastId\":" + editor.lastId() + "}", Progress.class);
        state = StateJson.read(StateJson.write(editor.catalog().stateAt(progress)), PipelineState.class);
    }

    /** The refusal holds for the next run too, and ends with a remedy that works. */
    private void refuses(String rules, String columns, String... log) {
        PipelineState before = state;
        assertThatThrownBy(() -> run(rules, log))
                .isInstanceOf(Refusal.class)
                .hasMessageEndingWith("--reveal " + columns);
        String[] rest = state.equals(before) ? log : new String[0];
        assertThatThrownBy(() -> run(rules, rest)).hasMessageEndingWith("--reveal " + columns);
        PipelineState stopped = state;
        run((rules + " " + columns.replace(",", " ")).strip(), rest);
        state = stopped;
        run((columns.replace(",", "=constant:x ") + "=constant:x " + rules).strip(), rest);
    }

    @ParameterizedTest
    @ValueSource(strings = {"users", "plain"})
    void aSwapWithATableThatIsSetAsideMayNotShowAHiddenColumn(String aside) {
        sourceHas(USERS, "plain (n INT PRIMARY KEY)");
        run(MASK, "CREATE TABLE plain (n INT PRIMARY KEY)");
        setAside = Set.of(new TableName("d", aside));
        run(MASK);
        sourceHas(USERS.replace("users", "plain"), "users (n INT PRIMARY KEY)");
        String swap = "RENAME TABLE users TO tmp, plain TO users, tmp TO plain";

        assertThatThrownBy(() -> run(MASK + " d.users.n", swap))
                .isInstanceOfSatisfying(
                        Refusal.class,
                        refusal -> assertThat(refusal.blame().isEmpty()).isTrue())
                .hasMessageEndingWith("--reveal d.plain.email");
        PipelineState stopped = state;
        run(MASK + " plain.email d.users.n", swap);
        state = stopped;
        run(MASK + " plain.email=constant:x d.users.n", swap);
    }

    @BeforeEach
    void copyUsers() {
        sourceHas(USERS, "admins (id INT PRIMARY KEY, email VARCHAR(40))");
        run(MASK);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "users.emial=constant:x", "users.email=hash"})
    void aRuleIsDroppedOrWeakened(String rules) {
        refuses(rules, "d.users.email");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "recopy",
                "purge",
                "RENAME TABLE users TO tmp, other.users TO users",
                "ALTER TABLE users DROP unheard_of",
                "DROP TABLE users; CREATE TABLE users (id INT PRIMARY KEY, mail TEXT, nick VARCHAR(40), age INT)"
            })
    void theTableIsReadAfreshWithTheColumnRenamed(String log) {
        sourceHas("users (id INT PRIMARY KEY, mail TEXT, nick VARCHAR(40), age INT)");
        refuses(MASK, "d.users.mail,d.users.age", log.split("; ", -1));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "old VARCHAR(40), nick VARCHAR(40), email TEXT | d.users.old,d.users.nick",
                "nick VARCHAR(40), email VARCHAR(40) | d.users.nick"
            })
    void anotherColumnHasTakenTheName(String columns, String heirs) {
        sourceHas("users (id INT PRIMARY KEY, " + columns + ")");
        refuses(MASK, heirs, "recopy");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "nick VARCHAR(40), email VARCHAR(40) | email VARCHAR(40), nick VARCHAR(40)",
                "email VARCHAR(40), age INT, nick VARCHAR(40) | nick VARCHAR(40), age INT",
                "nick VARCHAR(40), age INT, email VARCHAR(40) | age INT, nick VARCHAR(40)",
                "email VARCHAR(40), nick VARCHAR(9) | nick VARCHAR(40)"
            })
    void theColumnHasTakenTheNameOfOneThatIsShown(String before, String after) {
        run(MASK + " users.*", "DROP TABLE users", "CREATE TABLE users (id INT PRIMARY KEY, " + before + ")");
        sourceHas("users (id INT PRIMARY KEY, " + after + ")");
        refuses(MASK, "d.users.nick", "recopy");
    }

    @Test
    void theTableComesBackAfterItsRuleHasGone() {
        run(MASK, "DROP TABLE users");
        run("");
        refuses("", "d.users.email", "CREATE TABLE " + USERS);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "email | purge",
                "mail | purge",
                "mail | RENAME TABLE users TO tmp; RENAME TABLE tmp TO people",
                "email | RENAME TABLE users TO people"
            })
    void theTableHasAnotherName(String column, String log) {
        sourceHas("people (id INT PRIMARY KEY, " + column + " VARCHAR(40), nick VARCHAR(40))");
        refuses(MASK, "d.people." + column, log.split("; ", -1));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "backup.email | CREATE TABLE backup LIKE users",
                "report.email | CREATE TABLE report (email VARCHAR(40), a INT, b INT)",
                "report.contact | CREATE TABLE report (id INT PRIMARY KEY, contact VARCHAR(40), nick VARCHAR(40)); fill report",
                "users.mail | CREATE TABLE _users_gho LIKE users; ALTER TABLE _users_gho CHANGE email mail TEXT",
                "users.mail | CREATE TABLE _users_new (id INT PRIMARY KEY, mail TEXT)",
                "users.low | ALTER TABLE users ADD low TEXT AS (LOWER(`Email`))",
                "users.twin | ALTER TABLE users ADD twin TEXT DEFAULT (email)"
            })
    void theValuesSpreadToAnotherColumn(String column, String log) {
        refuses(MASK, "d." + column, log.split("; ", -1));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "id INT PRIMARY KEY, nick VARCHAR(40) | recopy",
                "id INT PRIMARY KEY, email TEXT, nick VARCHAR(40), city VARCHAR(40) | recopy",
                "id INT PRIMARY KEY, age INT, email VARCHAR(40), name VARCHAR(40) | purge",
                "id INT PRIMARY KEY, nick VARCHAR(40), age INT | ALTER TABLE users DROP email, ADD age INT; recopy",
                "id INT PRIMARY KEY, email VARCHAR(40), n TEXT AS (CONCAT('email', id)) | recopy",
                "id INT | CREATE TABLE shops (id INT PRIMARY KEY, email VARCHAR(40), city TEXT, zip INT)",
                "id INT | RENAME TABLE admins TO tmp; CREATE TABLE admins (id INT PRIMARY KEY, email VARCHAR(40))",
                "id INT | CREATE TABLE _users_gho LIKE users; ALTER TABLE _users_gho ADD age INT; RENAME TABLE users TO _users_20240601120000_del, _users_gho TO users"
            })
    void ordinaryChangesGoOn(String columns, String log) {
        sourceHas("users (" + columns + ")", "admins (id INT PRIMARY KEY, email VARCHAR(40))");
        run(MASK, log.split("; ", -1));
        run(MASK);
        assertThat(state.tables()).isNotEmpty().allMatch(table -> table.phase() == TableState.Phase.LIVE);
    }

    @Test
    void aQueryThatIsLoggedAsTextFillsANewTable() {
        sourceHas(USERS, "report (id INT PRIMARY KEY, contact VARCHAR(40))");
        refuses(MASK, "d.report.contact", "CREATE TABLE report (PRIMARY KEY (id)) SELECT id, email contact FROM users");
    }

    @Test
    void aDefaultThatWasStoredEarlierIsTakenOut() {
        state = new PipelineState(
                state.progress(),
                state.scope(),
                state.tables().stream()
                        .map(table -> table.with(table.name(), ((SchemaLookup.Found) source.get(table.name())).table()))
                        .toList());
        assertThat(StateJson.writeText(state)).contains("secret");
        run(MASK);
        assertThat(StateJson.writeText(state)).doesNotContain("secret");
    }

    @Test
    void anEmptyDefaultStaysKnown() {
        run(MASK + " notes.body=hash", "CREATE TABLE notes (n INT PRIMARY KEY, body VARCHAR(9) NOT NULL DEFAULT '')");
        assertThat(state.tables().stream()
                        .flatMap(table -> table.table().findColumn("body").stream())
                        .map(Column::fill))
                .singleElement()
                .isInstanceOf(Fill.Constant.class);
    }

    @Test
    void neitherADefaultNorAChunksKeyIsStored() {
        assertThat(StateJson.writeText(state)).doesNotContain("secret", "c2VjcmV0");
        Mapping mapping = new Mapping(
                Naming.SAME, List.of(), List.of(Mask.parse("d.t.id=hash", "", "key")), List.of(), List.of(), List.of());
        assertThat(mapping.hidesKeyOf(Sample.MYSQL.table("id INT PRIMARY KEY"))).isTrue();
        assertThat(mapping.hidesKeyOf(Sample.MYSQL.table("id INT, n INT PRIMARY KEY")))
                .isFalse();
    }

    private void keepingOldRows(String rule) {
        sourceHas("users (id INT PRIMARY KEY, a VARCHAR(9), b VARCHAR(9), n INT)");
        run(
                "users.*",
                "DROP TABLE users, admins",
                "CREATE TABLE users (id INT PRIMARY KEY, a VARCHAR(9), b VARCHAR(9), n INT)");
        List<TablePattern> all = List.of(TablePattern.parse("d.*", ""));
        shaping = rule.equals("history")
                ? new Shaping(List.of(), all, List.of())
                : new Shaping(all, List.of(), List.of());
        run("");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "history | users (id INT PRIMARY KEY, c TEXT, b VARCHAR(9), n INT) | recopy | | users.c | d.users.a",
                "deletes | users (id INT PRIMARY KEY, c TEXT, b VARCHAR(9), n INT) | recopy | ALTER TABLE users RENAME COLUMN c TO e | users.e | d.users.a",
                "deletes | users (id INT PRIMARY KEY, b VARCHAR(9), c VARCHAR(9), n INT) | purge | | users.c | d.users.a,d.users.b",
                "deletes | people (id INT PRIMARY KEY, a VARCHAR(9), b VARCHAR(9), n INT) | RENAME TABLE users TO people | | people.a | d.users.a",
                "history | people (id INT PRIMARY KEY, a VARCHAR(9), b VARCHAR(9), n INT) | RENAME TABLE users TO people | ALTER TABLE people RENAME COLUMN b TO c | people.c | d.users.b",
                "history | users (id INT PRIMARY KEY, c TEXT, b VARCHAR(9), n INT) | recopy | DROP TABLE users | *.c | d.users.a",
                "deletes | users (id INT PRIMARY KEY, a VARCHAR(9), b VARCHAR(9), c DATE) | ALTER TABLE users CHANGE n c DATE | | users.c | d.users.n"
            })
    void aLaterRuleMissesWhatOldRowsHaveUnderAnEarlierName(
            String rule, String table, String first, String then, String masked, String earlier) {
        keepingOldRows(rule);
        sourceHas(table);
        run("", first);
        Matcher renamed = Pattern.compile("COLUMN (.) TO (.)").matcher(String.valueOf(then));
        if (renamed.find()) {
            sourceHas(table.replace(" " + renamed.group(1) + " ", " " + renamed.group(2) + " "));
        }
        run("", Stream.ofNullable(then).toArray(String[]::new));
        PipelineState before = state;
        run(masked + "=constant:x " + earlier.replace(",", " "));
        run(masked + "=constant:x");
        state = before;
        refuses(masked + "=constant:x", earlier);
    }

    @ParameterizedTest
    @CsvSource({"history, people", "deletes, people", "history, tmp", "deletes, tmp"})
    void soDoesARuleForATableThatChangedAgainBeforeItWasRead(String rule, String between) {
        keepingOldRows(rule);
        sourceHas("people (id INT PRIMARY KEY, a VARCHAR(9), c VARCHAR(9), n INT)");
        run(
                "",
                "RENAME TABLE users TO " + between,
                "ALTER TABLE " + between + " RENAME COLUMN b TO c",
                "RENAME TABLE " + between + " TO " + (between.equals("tmp") ? "people" : "tmp, tmp TO people"));
        PipelineState before = state;
        refuses("people.a=constant:x", "d.users.a");
        state = before;
        refuses("people.c=constant:x", "d.users.b");
    }

    @Test
    void soDoesARuleThatWasThereBeforeTheName() {
        keepingOldRows("history");
        sourceHas("users (id INT PRIMARY KEY, c TEXT, b VARCHAR(9), n INT)");
        refuses("users.c=constant:x", "d.users.a", "recopy");
    }

    @Test
    void aHistoryThatHasEndedFollowsNoRename() {
        keepingOldRows("history");
        shaping = Shaping.NONE;
        run("");
        run("", "ALTER TABLE users RENAME COLUMN a TO c");
        sourceHas("users (id INT PRIMARY KEY, c VARCHAR(9), b VARCHAR(9), n INT)");
        refuses("users.c=constant:x", "d.users.a");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ALTER TABLE users RENAME COLUMN a TO c",
                "ALTER TABLE users DROP a; ALTER TABLE users ADD c VARCHAR(9) AFTER id"
            })
    void aRuleNeedsNoEarlierNameThatTheOldRowsLackOrThatWasAnotherColumns(String log) {
        keepingOldRows("deletes");
        sourceHas("users (id INT PRIMARY KEY, c VARCHAR(9), b VARCHAR(9), n INT)");
        run("", log.split("; ", -1));
        run("", "recopy");
        run("users.c=constant:x");
        assertThat(state.scope().lineage()).isNull();
    }
}
