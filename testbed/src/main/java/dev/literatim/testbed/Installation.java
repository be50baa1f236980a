package dev.literatim.testbed;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The folders that hold one server's programs. They are installed on first use. */
record Installation(List<Path> folders) {

    static Optional<Installation> of(Flavor flavor) {
        Release release = flavor.release;
        return Packages.alone(() -> debian(flavor)
                .or(() -> Optional.of(release.condaPackages())
                        .filter(packages -> !packages.isEmpty())
                        .flatMap(packages -> Packages.conda(release.name(), packages))
                        .map(prefix -> new Installation(List.of(prefix.resolve("bin")))))
                .or(() -> Packages.debian(release.debianPackages()) ? debian(flavor) : Optional.empty())
                .or(() ->
                        Trixie.unpack(release.name(), release.trixiePackages()).map(Installation::unpackedMariaDb)));
    }

    /** Scripts that tell the programs where their files are. */
    private static Installation unpackedMariaDb(Path usr) {
        Path scripts = usr.resolveSibling("scripts");
        if (!Files.exists(scripts.resolve("mariadb-install-db"))) {
            for (String program : List.of("sbin/mariadbd", "bin/mariadb-install-db")) {
                Path real = usr.resolve(program);
                Commands.writeScript(
                        scripts.resolve(real.getFileName()), "exec '%s' \"$@\" '--basedir=%s'".formatted(real, usr));
            }
        }
        return new Installation(List.of(scripts, usr.resolve("bin")));
    }

    Path program(String name) {
        return folders.stream()
                .map(folder -> folder.resolve(name))
                .filter(Files::isExecutable)
                .findFirst()
                .orElseThrow();
    }

    private static Optional<Installation> debian(Flavor flavor) {
        if (flavor.release.debianPackages().isEmpty()) {
            return Optional.empty();
        }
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
}
