package dev.literatim;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.literatim.testbed.Flavor;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A wiki moves from MySQL into the schema that its own installer makes in PostgreSQL. */
@Tag(Matrix.FULL)
class MediaWikiIT {
    private static void write(MediaWiki wiki, String name) {
        for (int i = 0; i < 3; i++) {
            wiki.act(
                    "edit",
                    "title",
                    name,
                    "text",
                    "Zebras é😀 \\ " + i + " [[Main Page]] [[Category:Animals]] http://127.0.0.1/" + i,
                    "summary",
                    "draft " + i);
        }
        wiki.act("move", "from", name, "to", name + " moved");
        wiki.act("protect", "title", name + " moved", "protections", "move=sysop", "expiry", "infinite");
        wiki.act("edit", "title", name + " gone", "text", "soon");
        wiki.act("delete", "title", name + " gone");
    }

    private static List<JsonNode> contents(MediaWiki wiki) {
        return Stream.of(
                        "prop=revisions&rvprop=ids|timestamp|user|comment|content|sha1|size&rvslots=main&rvlimit=50&titles=Café moved",
                        "generator=allpages&gaplimit=50&prop=categories|links|extlinks",
                        "list=recentchanges|logevents|allusers|blocks&rclimit=100&lelimit=100&auprop=groups|registration|editcount")
                .map(query ->
                        wiki.call(("action=query&" + query).split("[&=]", -1)).path("query"))
                .toList();
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL84", "MARIADB"})
    void aUserLogsInReadsTheOldPagesAndEdits(Flavor source) {
        try (Rig rig = Rig.of(source, Flavor.POSTGRES);
                MediaWiki old = new MediaWiki(rig.source, rig.database, rig.folder.resolve("old"));
                MediaWiki moved = new MediaWiki(rig.target, rig.database, rig.folder.resolve("new"))) {
            List<String> before = ApplicationSchemaIT.definitions(rig);
            old.logIn("Admin", MediaWiki.PASSWORD + source);
            write(old, "Café");

            assertThat(rig.command("check", "--skip-values").expect(1))
                    .contains("'binary(14)=timestamptz from 14 digits'");
            // The caches hold values that the wiki packs differently for each kind of server.
            String[] options = {
                "--overwrite",
                "--exclude",
                "objectcache,l10n_cache,searchindex",
                "--type",
                "binary(14)=timestamptz from 14 digits",
                "--type",
                "varbinary(14)=timestamptz from 14 digits"
            };
            rig.command("check", List.of(options)).expect(0);
            Job job = rig.start(options);
            write(old, "During");
            old.signUp("Zoë");
            old.act("block", "user", "192.0.2.7", "expiry", "infinite");
            job.await(
                    "the new user has arrived",
                    () -> rig.copy("SELECT 1 FROM @DB@.user WHERE user_name = 'Zoë'")
                                    .size()
                            == 1);
            List<JsonNode> held = contents(old);
            assertThat(rig.command("cutover", "--writes-stopped", List.of(options))
                            .expect(0))
                    .contains("is ready")
                    .doesNotContain("could not be made");

            assertThat(ApplicationSchemaIT.definitions(rig)).isEqualTo(before);
            moved.logIn("Admin", MediaWiki.PASSWORD + source);
            assertThat(contents(moved)).isEqualTo(held).asString().contains("Zebras é😀", "During gone");
            assertThat(moved.call("action", "query", "list", "search", "srwhat", "text", "srsearch", "zebras")
                            .toString())
                    .contains("Café moved");
            moved.call(
                    "action",
                    "logout",
                    "token",
                    moved.call("action", "query", "meta", "tokens")
                            .at("/query/tokens/csrftoken")
                            .asText());
            moved.logIn("Zoë", MediaWiki.PASSWORD);
            assertThat(moved.act("edit", "title", "Café moved", "appendtext", " and more")
                            .path("result")
                            .asText())
                    .isEqualTo("Success");
            assertThat(moved.act("edit", "title", "Fresh", "text", "new")
                            .path("new")
                            .asBoolean())
                    .isTrue();
        }
    }
}
