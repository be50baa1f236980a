package dev.literatim.testbed;

import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** A kind of server, and where it can be had. */
public enum Flavor {
    MYSQL57("mysql:5.7", "mysql=5.7", ""),
    MYSQL80("mysql:8.0", "mysql-server=8.0 mysql-client=8.0", ""),
    MYSQL84("mysql:8.4", "mysql-server=8.4 mysql-client=8.4", ""),
    MYSQL9("mysql:9.6", "mysql-server=9.6 mysql-client=9.6", ""),
    MARIADB("mariadb:10.11", "", "mariadb-server"),
    POSTGRES("postgres:15", "postgresql", "postgresql");

    public static final List<Flavor> SOURCES = List.of(MYSQL57, MYSQL80, MYSQL84, MYSQL9, MARIADB);

    final String image;
    final String condaPackages;
    final String debianPackages;

    Flavor(String image, String condaPackages, String debianPackages) {
        this.image = image;
        this.condaPackages = condaPackages;
        this.debianPackages = debianPackages;
    }

    /** Installs the server if need be. If that cannot be done, it says what the user should install. */
    public Optional<String> obstacle() {
        if (ContainerHost.engineAnswers() || Installation.of(this).isPresent()) {
            return Optional.empty();
        }
        return Optional.of("There is no way to start " + this + " here. Start a Docker engine"
                + (condaPackages.isEmpty() ? "" : ", or put micromamba or conda on the PATH")
                + (debianPackages.isEmpty()
                        ? ""
                        : ", or install Debian's packages: sudo apt-get install " + debianPackages)
                + ".");
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
