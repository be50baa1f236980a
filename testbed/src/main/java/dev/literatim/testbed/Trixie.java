package dev.literatim.testbed;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Unpacks packages of Debian 13 into a folder, with the libraries that they need. That takes neither root nor a chroot,
 * and leaves the machine's own packages alone.
 */
final class Trixie {
    private static final Path KEYRING = Path.of("/usr/share/keyrings/debian-archive-keyring.gpg");

    private Trixie() {}

    /** The folder that stands for {@code /usr}; empty unless the machine has Debian's archive among its sources. */
    static Optional<Path> unpack(String name, String packages) {
        Path prefix = Packages.CACHE.resolve(name);
        Path usr = prefix.resolve("usr");
        Path done = prefix.resolve("installed");
        if (Files.exists(done)) {
            return Optional.of(usr);
        }
        return (packages.isEmpty() ? Optional.<String>empty() : archive()).map(archive -> {
            System.err.println("Unpacking Debian 13's " + packages + " into " + prefix);
            Commands.deleteTree(prefix);
            Path apt = prefix.resolve("apt");
            download(archive, packages, apt);
            filesIn(apt.resolve("archives"))
                    .filter(file -> file.toString().endsWith(".deb"))
                    .forEach(file -> Commands.run(Commands.of("dpkg-deb", "--extract", file, prefix)));
            Commands.deleteTree(apt);
            useOwnLibraries(usr);
            Commands.write(done, "");
            return usr;
        });
    }

    /** The mirror from which the machine takes its own Debian. */
    private static Optional<String> archive() {
        return Commands.onPath("apt-get")
                .filter(unused -> Files.exists(KEYRING))
                .flatMap(apt -> Commands.run(
                                Commands.of(apt, "indextargets", "--no-release-info", "--format", "$(REPO_URI)"))
                        .lines()
                        .filter(address -> address.endsWith("/debian/"))
                        .findFirst());
    }

    /** With an empty record of what is installed, apt fetches every dependency, down to the C library. */
    private static void download(String archive, String packages, Path folder) {
        Commands.run(Commands.of("mkdir", "-p", folder.resolve("lists/partial"), folder.resolve("archives/partial")));
        Path sources = Commands.write(
                folder.resolve("sources.list"), "deb [signed-by=%s] %s trixie main\n".formatted(KEYRING, archive));
        List<String> apt = Commands.of(
                "apt-get",
                "-qq",
                "-oDir::Etc::SourceList=" + sources,
                "-oDir::Etc::SourceParts=-",
                "-oDir::State=" + folder,
                "-oDir::State::status=" + Commands.write(folder.resolve("status"), ""),
                "-oDir::Cache=" + folder,
                "-oDebug::NoLocking=true");
        Commands.run(Commands.of(apt, "update"));
        Commands.run(Commands.of(
                apt, "install", "-y", "--download-only", "--no-install-recommends", List.of(packages.split(" ", -1))));
    }

    /** Puts a script in each binary's place, which starts it through the unpacked loader. */
    private static void useOwnLibraries(Path usr) {
        Path loader = filesIn(usr.resolve("lib"))
                .flatMap(Trixie::filesIn)
                .filter(file -> file.getFileName().toString().startsWith("ld-linux"))
                .findFirst()
                .orElseThrow();
        List<Path> binaries = Stream.of("bin", "sbin")
                .map(usr::resolve)
                .flatMap(Trixie::filesIn)
                .filter(file ->
                        !Files.isSymbolicLink(file) && Commands.read(file).startsWith("\177ELF"))
                .toList();
        for (Path program : binaries) {
            Path binary = Path.of(program + ".bin");
            Commands.run(Commands.of("mv", program, binary));
            Commands.writeScript(
                    program, "exec '%s' --library-path '%s' '%s' \"$@\"".formatted(loader, loader.getParent(), binary));
        }
    }

    private static Stream<Path> filesIn(Path folder) {
        return Stream.ofNullable(folder.toFile().listFiles())
                .flatMap(Arrays::stream)
                .map(File::toPath);
    }
}
