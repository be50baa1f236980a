package dev.literatim.net;

import dev.literatim.query.SourceSql;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A MySQL or MariaDB user's privileges on whole databases, and the statements that grant more. */
public final class MySqlAccount {

    private final MySqlGrants granted;
    private final String account;

    /** Takes the answers to SHOW GRANTS and to CURRENT_USER(). */
    public MySqlAccount(List<String> shown, String user) {
        granted = new MySqlGrants(shown);
        int at = user.lastIndexOf('@');
        account = SourceSql.name(user.substring(0, at)) + "@" + SourceSql.name(user.substring(at + 1));
    }

    /** A null database asks for the privilege on all of them. */
    public boolean allow(String privilege, @Nullable String database) {
        return granted.allow(privilege, database);
    }

    public String granting(String privileges, @Nullable String database) {
        return "GRANT %s ON %s.* TO %s;"
                .formatted(privileges, database == null ? "*" : SourceSql.name(database), account);
    }
}
