package dev.literatim;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.literatim.testbed.Flavor;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MappingIT {
    /** HMAC-SHA256 under the key "key", as published for this sentence. */
    private static final String FOX = "The quick brown fox jumps over the lazy dog";

    private static final String HASH = "f7bc83f430538424b13298e6aa6fb143ef4d59a14946175997479dbc2d1a3cd8";
    private static final String TABLES = """
            CREATE TABLE Users (Id INT PRIMARY KEY, Ssn INT, Email VARCHAR(60) CHARSET utf16 UNIQUE, Born DATE, Nick VARCHAR(9), KEY (Ssn));
            CREATE TABLE Posts (Id INT PRIMARY KEY, Ssn INT, Author INT, FOREIGN KEY (Author) REFERENCES Users (Id) ON DELETE CASCADE);
            CREATE TABLE Likes (Ssn INT, Post INT, FOREIGN KEY (Post) REFERENCES Posts (Id) ON DELETE CASCADE);
            INSERT INTO Users VALUES (1, 7, 'The quick brown fox jumps over the lazy dog', '2000-01-01', 'a'), (2, 8, NULL, NULL, 'b');
            INSERT INTO Posts VALUES (1, 7, 1), (2, 8, 2); INSERT INTO Likes VALUES (7, 1), (8, 2), (9, 1)""";
    private static final String[] RULES =
            ("--lower-case --rename @DB@=@DB@_new --rename @DB@.Users=people --rename @DB@.Users.nick=alias --exclude-columns *.*.ssn"
                            + " --mask Users.Email=hash --mask Users.Born*=constant:hidden --mask-key key")
                    .split(" ", -1);

    @EachSqlTarget
    void holdsThroughTheCopyTheLogDdlVerifyAndCutover(Flavor target) {
        try (Rig rig = Rig.into(target)) {
            rig.sql(TABLES);
            rig.catchUp(RULES);
            assertThat(rig.copy("SELECT * FROM @DB@_new.people ORDER BY id"))
                    .containsExactly("1," + HASH + ",hidden,a", "2,NULL,NULL,b");
            rig.sql("""
                    DELETE FROM Users WHERE Id = 2; DELETE FROM Likes WHERE Ssn = 9; ALTER TABLE Users ADD BornIn INT DEFAULT 5, ADD Age INT DEFAULT 6, MODIFY Ssn BIGINT;
                    RENAME TABLE Likes TO Stars; SET binlog_row_image = MINIMAL; UPDATE Users SET Id = Id, Email = NULL, Ssn = 0; INSERT INTO Users (Id, Email) VALUES (3, '%s')""".formatted(FOX));

            assertThat(rig.catchUp(RULES)).doesNotContain("again");

            assertThat(rig.copy("SELECT id, email, born, alias, bornin, age FROM @DB@_new.people ORDER BY id"))
                    .containsExactly("1,NULL,hidden,a,hidden,6", "3," + HASH + ",NULL,NULL,hidden,6");
            assertThat(rig.copy("SELECT * FROM @DB@_new.stars")).containsExactly("1");
            rig.command("verify", List.of(RULES)).expect(0);
            rig.inTarget("UPDATE @DB@_new.people SET email = 'x' WHERE id = 3");
            assertThat(rig.command("verify", List.of(RULES), "--repair").expect(0))
                    .contains("Email is")
                    .doesNotContain(FOX);
            rig.command("cutover", List.of(RULES), "--writes-stopped").expect(0);
            rig.inTarget("DELETE FROM @DB@_new.people");
            assertThat(rig.copy("SELECT * FROM @DB@_new.stars")).isEmpty();
        }
    }

    @Test
    void eventsCarryTheNewNamesAndNoHiddenValue() {
        try (Rig rig = Rig.toJson(Flavor.MARIADB)) {
            rig.sql(TABLES);
            rig.catchUp(RULES);
            rig.sql("UPDATE Users SET Nick = 'z' WHERE Id = 1; TRUNCATE Likes");
            rig.catchUp(RULES);

            List<JsonNode> events = rig.events();
            assertThat(events.get(events.size() - 2).path("before").toString())
                    .isEqualTo("{\"id\":1,\"email\":\"" + HASH + "\",\"born\":\"hidden\",\"alias\":\"a\"}");
            assertThat(events.get(events.size() - 1).path("source").toString())
                    .contains(rig.named("\"db\":\"@DB@_new\",\"table\":\"likes\""));
            assertThat(events.toString()).doesNotContain(FOX, "ssn", "Ssn");
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "--exclude-columns Lone.Id              | identifies the table's rows",
                "--mask Posts.Author=constant:x          | cascades by the values",
                "--mask Users.Emial=constant:x           | names nothing on the source",
                "--rename @DB@.Posts=Likes               | would both be",
                "--rename @DB@.Users.Nick=born           | Two columns"
            })
    void refusesRulesThatWouldLoseOrLeakSomething(String rule, String words) {
        try (Rig rig = Rig.into(Flavor.POSTGRES)) {
            rig.sql(TABLES + "; CREATE TABLE Lone (Id INT PRIMARY KEY, V INT)");
            assertThat(rig.command("check", List.of(rule.split(" ", -1))).expect(1))
                    .contains(words);
            assertThat(rig.refusal(rule.split(" ", -1))).contains(words);
        }
    }

    @Test
    void followsChangesToTheRulesOrRefusesThem() {
        try (Rig rig = Rig.into(Flavor.POSTGRES)) {
            rig.sql("CREATE TABLE t (id INT PRIMARY KEY, v INT, yes BOOL); INSERT INTO t VALUES (1, 2, 1)");
            rig.catchUp();
            assertThat(rig.refusal("--rename", "@DB@.t=u")).contains("was copied to", "earlier --rename");
            rig.catchUp("--mask", "t.v=constant:x");
            assertThat(rig.copy("SELECT v FROM @DB@.t")).containsExactly("x");
            rig.sql("RENAME TABLE t TO u; INSERT INTO u VALUES (2, 3, 0)");

            assertThat(rig.refusal("--mask", "t.v=constant:x")).contains("has renamed it to");

            rig.catchUp("--mask", "*.v=constant:x", "--type", "@DB@.u.yes=boolean");
            assertThat(rig.copy("SELECT v, yes FROM @DB@.u ORDER BY id")).containsExactly("x,t", "x,f");
        }
    }

    @Test
    void whatWasHiddenStaysHidden() {
        try (Rig rig = Rig.into(Flavor.POSTGRES)) {
            String rule = "--mask=users.email=constant:x";
            String renamed = "--mask=users.mail=constant:x";
            rig.sql(
                    "CREATE TABLE users (id INT PRIMARY KEY, email VARCHAR(40)); INSERT INTO users VALUES (1, 'private')");
            rig.catchUp(rule, "--exclude=_*");
            assertThat(rig.refusal(rule, renamed, "--exclude=_*")).contains("--future-columns users.mail");
            assertThat(rig.refusal("--mask=users.emial=constant:x", "--future-columns=users.emial"))
                    .contains(rig.named("--reveal @DB@.users.email"));

            rig.sql("""
 CREATE TABLE _users_gho LIKE users; ALTER TABLE _users_gho CHANGE email mail VARCHAR(40);
 INSERT INTO _users_gho SELECT * FROM users; RENAME TABLE users TO _users_del, _users_gho TO users""");
            String remedy = rig.named("--reveal @DB@.users.mail");
            assertThat(rig.command("check", rule, "--exclude=_*").expect(1)).contains(remedy);
            assertThat(rig.refusal(rule, "--exclude=_*")).contains(remedy);
            rig.catchUp(rule, renamed);
            assertThat(rig.copy("SELECT mail FROM @DB@.users UNION ALL SELECT email FROM @DB@._users_del"))
                    .containsExactly("x", "x");

            rig.sql("CREATE TABLE report AS SELECT mail AS contact FROM users");
            assertThat(rig.refusal(rule, renamed)).contains(rig.named("--reveal @DB@.report.contact"));
            rig.catchUp(rule, "--mask=report.contact=constant:x", "--reveal=users.mail");
            assertThat(rig.copy("SELECT mail, contact FROM @DB@.users, @DB@.report"))
                    .containsExactly("private,x");
        }
    }

    @Test
    void aRefusalDoesNotShowAMaskedKey() {
        try (Rig rig = Rig.into(Flavor.POSTGRES)) {
            rig.sql(
                    "CREATE TABLE t (email VARCHAR(30) PRIMARY KEY, v TEXT); INSERT INTO t VALUES ('private@example.com', CHAR(0))");

            assertThat(rig.refusal("--mask", "t.email=hash", "--mask-key", "k"))
                    .contains("email = (masked)")
                    .doesNotContain("private");
        }
    }
}
