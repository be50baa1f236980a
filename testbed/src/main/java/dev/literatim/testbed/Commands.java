package dev.literatim.testbed;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Runs other programs. */
public final class Commands {
    public static final boolean AS_ROOT = System.getProperty("user.name").equals("root");

    public static final Path JAVA = Path.of(System.getProperty("java.home"), "bin", "java");

    /** What goes before a server that will not run as root. */
    static final List<String> UNPRIVILEGED =
            AS_ROOT ? List.of("setpriv", "--reuid=65534", "--regid=65534", "--clear-groups") : List.of();

    private Commands() {}

    /** Returns all that the program printed. If it fails, that is the exception's message. */
    public static String run(List<String> command, byte[] input) {
        try {
            Path in = Files.write(Files.createTempFile("literatim-", ".input"), input);
            try {
                Process process = new ProcessBuilder(command)
                        .directory(new File("/"))
                        .redirectErrorStream(true)
                        .redirectInput(in.toFile())
                        .start();
                String output = new String(process.getInputStream().readAllBytes(), UTF_8);
                if (process.onExit().join().exitValue() != 0) {
                    throw new IllegalStateException(command.get(0) + " failed: " + output);
                }
                return output;
            } finally {
                Files.delete(in);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static String run(List<String> command) {
        return run(command, new byte[0]);
    }

    static Optional<Path> onPath(String program) {
        return Arrays.stream(System.getenv("PATH").split(File.pathSeparator, -1))
                .map(folder -> Path.of(folder, program))
                .filter(Files::isExecutable)
                .findFirst();
    }

    /** Joins words and lists of words into one command. */
    public static List<String> of(Object... parts) {
        return Arrays.stream(parts)
                .flatMap(part -> part instanceof List<?> words ? words.stream() : Stream.of(part))
                .map(String::valueOf)
                .toList();
    }

    /** A new folder that only this user can enter. */
    public static Path temporaryFolder() {
        return Path.of(run(List.of("mktemp", "-d")).strip());
    }

    public static Path write(Path file, String text) {
        try {
            Files.createDirectories(file.getParent());
            return Files.writeString(file, text);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Writes a shell script that anyone may run. */
    public static Path writeScript(Path file, String body) {
        run(of("chmod", "755", write(file, "#!/bin/sh\n" + body + "\n")));
        return file;
    }

    public static String read(Path file) {
        try {
            return new String(Files.readAllBytes(file), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static void deleteTree(Path folder) {
        run(of("rm", "-rf", "--", folder.toAbsolutePath()));
    }
}
