package dev.literatim.testbed;

import java.io.File;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The folders that hold one server's programs. They are installed on first use. */
record Installation(List<Path> folders) {
    /** PostgreSQL will not run as root, and another user cannot look into root's home. */
    private static final Path CACHE = Commands.AS_ROOT
            ? Path.of("/var/cache/literatim-testbed")
            : Path.of(System.getProperty("user.home"), ".cache", "literatim-testbed");

    static synchronized Optional<Installation> of(Flavor flavor) {
        return debian(flavor).or(() -> conda(flavor)).or(() -> installFromDebian(flavor));
    }

    Path program(String name) {
        return folders.stream()
                .map(folder -> folder.resolve(name))
                .filter(Files::isExecutable)
                .findFirst()
                .orElseThrow();
    }

    private static Optional<Installation> debian(Flavor flavor) {
        if (flavor == Flavor.MARIADB
                && Stream.of("/usr/sbin/mariadbd", "/usr/bin/mariadb", "/usr/bin/mariadb-install-db")
                        .map(Path::of)
                        .allMatch(Files::exists)) {
            return Optional.of(new Installation(List.of(Path.of("/usr/sbin"), Path.of("/usr/bin"))));
        }
        File[] versions = flavor == Flavor.POSTGRES ? new File("/usr/lib/postgresql").listFiles() : null;
        return Stream.ofNullable(versions)
                .flatMap(Arrays::stream)
                .map(version -> version.toPath().resolve("bin"))
                .filter(bin -> Files.exists(bin.resolve("initdb")))
                .max(Comparator.naturalOrder())
                .map(bin -> new Installation(List.of(bin)));
    }

    private static Optional<Installation> conda(Flavor flavor) {
        Path prefix = CACHE.resolve(flavor.toString());
        Path done = prefix.resolve("installed");
        if (!Files.exists(done)) {
            Optional<Path> installer = Commands.onPath("micromamba").or(() -> Commands.onPath("conda"));
            if (installer.isEmpty() || flavor.condaPackages.isEmpty()) {
                return Optional.empty();
            }
            System.err.println("Installing " + flavor + " from conda-forge into " + prefix);
            Commands.deleteTree(prefix);
            Commands.run(Commands.of(
                    installer.get(),
                    "create",
                    "-y",
                    "-q",
                    "-p",
                    prefix,
                    "--override-channels",
                    "-c",
                    "conda-forge",
                    List.of(flavor.condaPackages.split(" ", -1))));
            Commands.run(Commands.of("touch", done));
        }
        return Optional.of(new Installation(List.of(prefix.resolve("bin"))));
    }

    private static Optional<Installation> installFromDebian(Flavor flavor) {
        if (flavor.debianPackages.isEmpty()
                || Commands.onPath("apt-get").isEmpty()
                || !(Commands.AS_ROOT || sudoNeedsNoPassword())) {
            return Optional.empty();
        }
        System.err.println("Installing Debian's " + flavor.debianPackages);
        List<String> apt = Commands.of(
                Commands.AS_ROOT ? List.of() : List.of("sudo", "-n"),
                "env",
                "DEBIAN_FRONTEND=noninteractive",
                "apt-get",
                "-qq");
        Commands.run(Commands.of(apt, "update"));
        Commands.run(Commands.of(
                apt, "install", "-y", "--no-install-recommends", List.of(flavor.debianPackages.split(" ", -1))));
        return debian(flavor);
    }

    private static boolean sudoNeedsNoPassword() {
        try {
            Commands.run(List.of("sudo", "-n", "true"));
            return true;
        } catch (IllegalStateException | UncheckedIOException e) {
            return false;
        }
    }
}
