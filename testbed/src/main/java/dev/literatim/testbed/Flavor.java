package dev.literatim.testbed;

import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * A kind of server. Where it has a newer release, {@code bin/test --newer} puts that in the usual one's place, so that
 * any test can run on it and no run needs the memory for both.
 */
public enum Flavor {
    MYSQL57(Release.fromConda("mysql57", "mysql:5.7", "mysql=5.7")),
    MYSQL80(Release.fromConda("mysql80", "mysql:8.0", "mysql-server=8.0 mysql-client=8.0")),
    MYSQL84(Release.fromConda("mysql84", "mysql:8.4", "mysql-server=8.4 mysql-client=8.4")),
    MYSQL9(Release.fromConda("mysql9", "mysql:9.6", "mysql-server=9.6 mysql-client=9.6")),
    MARIADB(
            new Release("mariadb", "mariadb:10.11", "", "mariadb-server", ""),
            new Release("mariadb118", "mariadb:11.8", "", "", "mariadb-server-core mariadb-client-core")),
    POSTGRES(
            new Release("postgres", "postgres:15", "postgresql", "postgresql", ""),
            Release.fromConda("postgres18", "postgres:18", "postgresql=18"));

    public static final List<Flavor> SOURCES = List.of(MYSQL57, MYSQL80, MYSQL84, MYSQL9, MARIADB);

    @SuppressWarnings("ImmutableEnumChecker") // A record of strings.
    final Release release;

    Flavor(Release only) {
        release = only;
    }

    Flavor(Release usual, Release newer) {
        release = areNewer() ? newer : usual;
    }

    public static boolean areNewer() {
        return Boolean.getBoolean("literatim.newer");
    }

    /** Installs the server if need be. If that cannot be done, it says what the user should install. */
    public Optional<String> obstacle() {
        if (ContainerHost.engineAnswers() || Installation.of(this).isPresent()) {
            return Optional.empty();
        }
        return Optional.of("There is no way to start " + release.name() + " here. " + release.remedy());
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
