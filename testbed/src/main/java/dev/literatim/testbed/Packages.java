package dev.literatim.testbed;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Installs programs on first use, from conda-forge or Debian. */
public final class Packages {
    /** PostgreSQL will not run as root, and another user cannot look into root's home. */
    static final Path CACHE = Commands.AS_ROOT
            ? Path.of("/var/cache/literatim-testbed")
            : Path.of(System.getProperty("user.home"), ".cache", "literatim-testbed");

    private static boolean locked;

    private Packages() {}

    /** The folder that the packages are in; empty if there is no installer. */
    public static Optional<Path> conda(String name, String arguments) {
        Path prefix = CACHE.resolve(name);
        Path done = prefix.resolve("installed");
        return alone(() -> {
            if (!Files.exists(done)) {
                Optional<Path> installer = Commands.onPath("micromamba").or(() -> Commands.onPath("conda"));
                if (installer.isEmpty()) {
                    return Optional.empty();
                }
                System.err.println("Installing " + name + " from conda-forge into " + prefix);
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
                        List.of(arguments.split(" ", -1))));
                Commands.run(Commands.of("touch", done));
            }
            return Optional.of(prefix);
        });
    }

    /** Tests run in several processes, and none may install beside another, or use what is half installed. */
    static synchronized <T> T alone(Supplier<T> work) {
        if (locked) {
            return work.get();
        }
        try (java.nio.channels.FileChannel lock = java.nio.channels.FileChannel.open(
                Files.createDirectories(CACHE).resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
            locked = lock.lock().isValid();
            return work.get();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            locked = false;
        }
    }

    /**
     * The folder that holds these artifacts, each given as {@code group:artifact:version:type}, with all that they need
     * to run.
     */
    public static Path maven(String name, String... artifacts) {
        return alone(() -> fromMaven(name, artifacts));
    }

    private static Path fromMaven(String name, String... artifacts) {
        Path folder = CACHE.resolve(name);
        if (!Files.exists(folder.resolve("installed"))) {
            System.err.println("Installing " + name + " from Maven into " + folder);
            Path pom = Commands.write(
                    folder.resolve("pom.xml"),
                    Stream.of(artifacts)
                            .map(artifact ->
                                    "<dependency><groupId>%s</groupId><artifactId>%s</artifactId><version>%s</version><type>%s</type></dependency>"
                                            .formatted((Object[]) artifact.split(":", -1)))
                            .collect(joining(
                                    "",
                                    "<project><modelVersion>4.0.0</modelVersion><groupId>testbed</groupId><artifactId>testbed</artifactId><version>1</version><dependencies>",
                                    "</dependencies></project>")));
            Commands.run(Commands.of(
                    "mvn",
                    "-B",
                    "-q",
                    "-f",
                    pom,
                    "dependency:copy-dependencies",
                    "-DincludeScope=runtime",
                    "-DoutputDirectory=" + folder));
            Commands.run(Commands.of("touch", folder.resolve("installed")));
        }
        return folder;
    }

    /**
     * The folder into which an archive from Maven has been unpacked, without its dependencies. It is given as
     * {@code group:artifact:version:type:classifier}.
     */
    static Path mavenArchive(String name, String artifact) {
        Path folder = CACHE.resolve(name);
        return alone(() -> {
            if (!Files.exists(folder.resolve("installed"))) {
                System.err.println("Installing " + name + " from Maven into " + folder);
                Commands.deleteTree(folder);
                Commands.run(Commands.of(
                        "mvn",
                        "-B",
                        "-q",
                        "dependency:unpack",
                        "-Dartifact=" + artifact,
                        "-DoutputDirectory=" + folder,
                        "-DmarkersDirectory=" + folder.resolve(".markers")));
                Commands.run(Commands.of("touch", folder.resolve("installed")));
            }
            return folder;
        });
    }

    /** A program on the PATH, after installing Debian's packages if it is not there yet. */
    public static Optional<Path> program(String name, String debianPackages) {
        return alone(() ->
                Commands.onPath(name).or(() -> debian(debianPackages) ? Commands.onPath(name) : Optional.empty()));
    }

    /** A file of one of Debian's packages, after installing them if it is not there yet. */
    public static Optional<Path> file(String name, String debianPackages) {
        Path file = Path.of(name);
        return alone(() -> Optional.of(file).filter(wanted -> Files.exists(wanted) || debian(debianPackages)));
    }

    /** False if this user cannot install them. The caller must be {@link #alone}. */
    static boolean debian(String packages) {
        if (packages.isEmpty()
                || Commands.onPath("apt-get").isEmpty()
                || !(Commands.AS_ROOT || sudoNeedsNoPassword())) {
            return false;
        }
        System.err.println("Installing Debian's " + packages);
        List<String> apt = Commands.of(
                Commands.AS_ROOT ? List.of() : List.of("sudo", "-n"),
                "env",
                "DEBIAN_FRONTEND=noninteractive",
                "apt-get",
                "-qq");
        Commands.run(Commands.of(apt, "update"));
        Commands.run(Commands.of(apt, "install", "-y", "--no-install-recommends", List.of(packages.split(" ", -1))));
        return true;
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
