package dev.literatim.search;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.Certificates;
import dev.literatim.Matrix;
import dev.literatim.Rig;
import dev.literatim.testbed.Flavor;
import dev.literatim.testbed.SearchSecurity;
import dev.literatim.testbed.SearchSecurity.Account;
import dev.literatim.testbed.SearchServer;
import dev.literatim.testbed.Server;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Tag(Matrix.FULL)
class SearchSecurityIT {
    private static final List<String> DOCUMENTED_INDEXES = List.of("literatim~*", "db*");

    @ParameterizedTest
    @EnumSource
    void aPipelineThatMayNotReadAnothersIndexesStopsAndTakesNothing(SearchServer.Kind kind, @TempDir Path keys)
            throws Exception {
        List<String> cluster = kind == SearchServer.Kind.OPENSEARCH
                ? List.of("cluster_composite_ops", "indices:data/read/scroll*")
                : List.of();
        try (Rig eu = Rig.toJson(Flavor.MYSQL84);
                Rig us = Rig.toJson(Flavor.MYSQL84);
                SearchServer server = new SearchServer(
                        kind,
                        new SearchSecurity(
                                Certificates.in(keys),
                                List.of(
                                        new Account("copier", cluster, DOCUMENTED_INDEXES),
                                        new Account(
                                                "narrow", cluster, List.of(us.named("literatim~@DB@~*"), "db*")))))) {
            Function<String, String> as = user -> "%s://%s:%s@localhost:%d?ssl-mode=verify-identity&ssl-ca=%s/ca.pem"
                    .formatted(kind, user, URLEncoder.encode(Server.PASSWORD, UTF_8), server.port(), keys);
            String merge = eu.named("--merge=t=@DB@.t");
            eu.fill(3);
            us.fill(3);
            eu.targetUrl = as.apply("copier");
            eu.catchUp(merge, "--shard-name=eu");
            us.targetUrl = as.apply("narrow");
            assertThat(us.refusal(merge, "--shard-name=us", "--overwrite")).contains("literatim~*");
            us.targetUrl = as.apply("copier");
            us.catchUp(merge, "--shard-name=us");
            assertThat(eu.catchUp(merge, "--shard-name=eu")).doesNotContain("put back");
            us.command("verify", merge, "--shard-name=us").expect(0);
        }
    }

    @ParameterizedTest
    @EnumSource
    void tlsIsVerifiedAndTheDocumentedPrivilegesAreEnough(SearchServer.Kind kind, @TempDir Path keys) throws Exception {
        boolean open = kind == SearchServer.Kind.OPENSEARCH;
        List<String> documented = open ? List.of("cluster_composite_ops", "indices:data/read/scroll*") : List.of();
        List<Account> accounts = List.of(
                new Account("copier", documented, DOCUMENTED_INDEXES),
                new Account("noaliases", documented, List.of("literatim~*")),
                new Account(
                        "templates",
                        List.of(open ? "cluster_manage_index_templates" : "manage_index_templates"),
                        DOCUMENTED_INDEXES));
        try (SearchServer server = new SearchServer(kind, new SearchSecurity(Certificates.in(keys), accounts));
                Rig rig = Rig.toJson(Flavor.MYSQL84)) {
            rig.fill(600);
            String password = ":" + URLEncoder.encode(Server.PASSWORD, UTF_8) + "@";
            String tls = ":" + server.port() + "?ssl-mode=verify-identity&ssl-ca=" + keys;
            Function<String, String> as = user -> kind + "://" + user + password + "localhost" + tls + "/ca.pem";

            rig.targetUrl = as.apply("copier").replace("/ca.pem", "/other.pem");
            assertThat(rig.refusal()).contains("ssl-ca", "certification path");
            rig.targetUrl = as.apply("copier").replace("localhost", "127.0.0.1");
            assertThat(rig.refusal()).contains("127.0.0.1", "subject alternative");
            rig.targetUrl = rig.targetUrl.replace("verify-identity", "verify-ca");
            assertThat(rig.command("check").expect(0)).contains("may not read the index templates");
            rig.targetUrl = rig.targetUrl.replace("/ca.pem", "/other.pem");
            assertThat(rig.refusal()).contains("certification path");
            rig.targetUrl = as.apply("copier").replace(password, ":wrong@");
            assertThat(rig.refusal()).contains("Check the user and password");

            rig.targetUrl = as.apply("copier").replace(password, "@");
            assertThat(rig.refusal("--target-password-command=echo wrong"))
                    .contains("--target-password-command prints");
            rig.command("check", "--target-password-command=echo " + Server.PASSWORD)
                    .expect(0);
            rig.targetUrl = as.apply("noaliases");
            assertThat(rig.command("check").expect(1)).contains("the tables' own names");
            rig.targetUrl = as.apply("templates");
            String found = rig.command("check").expect(open ? 1 : 0);
            assertThat(found).doesNotContain("may not read the index templates");
            if (open) {
                assertThat(found).contains("write/bulk", "read/mget", "read/scroll", "cluster_composite_ops");
            }

            rig.targetUrl = as.apply("copier");
            rig.catchUp();
            rig.sql(
                    "SET binlog_row_image = MINIMAL; UPDATE t SET v = 'read back'; DELETE FROM t WHERE id = 1; ALTER TABLE t ADD n INT; CREATE TABLE u (id INT PRIMARY KEY)");
            assertThat(rig.catchUp()).doesNotContain("again");
            rig.sql("DROP TABLE u; ALTER TABLE t DROP n");
            assertThat(rig.command("verify", "--json").json(0).get("rows").asInt())
                    .isEqualTo(599);
        }
    }
}
