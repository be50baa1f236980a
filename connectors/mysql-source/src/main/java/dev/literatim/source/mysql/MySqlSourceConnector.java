package dev.literatim.source.mysql;

import dev.literatim.capture.Source;
import dev.literatim.capture.SourceConnector;
import dev.literatim.config.ConnectorOptions;
import dev.literatim.config.Endpoint;
import dev.literatim.config.OptionGroup;
import dev.literatim.config.Password;
import java.util.List;

/** Reads MySQL and MariaDB. */
public final class MySqlSourceConnector implements SourceConnector {
    @Override
    public List<String> schemes() {
        return List.of("mysql", "mariadb");
    }

    @Override
    public String urlForms() {
        return "mysql://user:password@host:3306/database (MariaDB is detected)";
    }

    @Override
    public List<Class<? extends OptionGroup>> options() {
        return List.of();
    }

    @Override
    public Endpoint parse(String url, Password password) {
        return Endpoint.parse("--source", url, 3306, password);
    }

    @Override
    public Source source(ConnectorOptions options) {
        return new MySqlSource();
    }

    @Override
    public boolean copiesExactly() {
        return true;
    }
}
