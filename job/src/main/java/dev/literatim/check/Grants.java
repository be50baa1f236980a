package dev.literatim.check;

import dev.literatim.net.MySqlGrants;
import dev.literatim.source.server.SourceConnection;
import dev.literatim.source.server.SourceSql;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A MySQL or MariaDB user's privileges on whole databases, and the statements that grant more. */
final class Grants {

    private final MySqlGrants granted;
    private final String account;

    /** Takes the answers to SHOW GRANTS and to CURRENT_USER(). */
    Grants(List<String> shown, String user) {
        granted = new MySqlGrants(shown);
        int at = user.lastIndexOf('@');
        account = SourceSql.name(user.substring(0, at)) + "@" + SourceSql.name(user.substring(at + 1));
    }

    static Grants of(SourceConnection source) {
        return new Grants(
                source.rows("SHOW GRANTS").stream().map(row -> row.get(0)).toList(),
                source.value("SELECT CURRENT_USER()"));
    }

    /** A null database asks for the privilege on all of them. */
    boolean allow(String privilege, @Nullable String database) {
        return granted.allow(privilege, database);
    }

    String granting(String privileges, @Nullable String database) {
        return "GRANT %s ON %s.* TO %s;"
                .formatted(privileges, database == null ? "*" : SourceSql.name(database), account);
    }
}
