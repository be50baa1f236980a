package dev.literatim.cutover;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.literatim.connector.Finding;
import dev.literatim.connector.Leftover;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** Writes what stays behind as a script for the mysql client, from which to write the counterparts. */
public final class LeftoverFile {
    private LeftoverFile() {}

    /** Says where they are. A file of an earlier run goes if nothing is left. */
    public static Optional<Finding> write(Path file, List<Leftover> leftovers) {
        try {
            if (leftovers.isEmpty()) {
                Files.deleteIfExists(file);
                return Optional.empty();
            }
            Files.createDirectories(requireNonNull(file.toAbsolutePath().getParent()));
            Files.writeString(
                    file,
                    leftovers.stream()
                            .map(LeftoverFile::entry)
                            .collect(joining(
                                    "\n",
                                    "-- What the cut-over leaves behind, as the source defines it.\nDELIMITER ;;\n\n",
                                    "")));
            return Optional.of(new Finding(
                    Finding.Level.NOTE, "The source's definitions of what stays behind are in " + file + ".", null));
        } catch (IOException e) {
            return Optional.of(new Finding(
                    Finding.Level.WARNING,
                    "The definitions of what stays behind cannot be written to " + file + ": " + e + ".",
                    "Run cutover again with --leftovers FILE."));
        }
    }

    private static String entry(Leftover leftover) {
        return "-- " + leftover.what().replaceAll("\\R", " ") + "\n"
                + (leftover.definition().isEmpty()
                        ? "-- The source's user may not see it. Grant SHOW VIEW, and for a routine SELECT on *.*, and run cutover again.\n"
                        : leftover.definition() + ";;\n");
    }
}
