package dev.literatim.testbed;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** One file under {@code cases}. docs/testing.md describes the format. */
public record SqlCase(String name, Map<String, String> header, String before, String stream) {
    public static List<SqlCase> all(Path project) throws IOException {
        try (Stream<Path> files = Files.walk(project.resolve("job/src/test/resources/cases"))) {
            return files.filter(file -> file.toString().endsWith(".sql"))
                    .sorted()
                    .map(SqlCase::read)
                    .toList();
        }
    }

    private static SqlCase read(Path file) {
        String text = Commands.read(file);
        Map<String, String> header = new HashMap<>();
        Pattern.compile("(?m)^-- (servers|targets|global|refuses|allows): *(.*)$")
                .matcher(text)
                .results()
                .forEach(line -> header.put(line.group(1), line.group(2).strip()));
        String[] halves = text.split("(?m)^-- @stream.*$", 2);
        return new SqlCase(
                requireNonNull(file.getParent()).getFileName() + "/" + file.getFileName(),
                header,
                halves[0],
                halves[1]);
    }

    /** Makes the database, and in it what arrives by the copy. */
    public void prepare(Server source, String database) {
        source.script("", ("CREATE DATABASE @DB@; USE @DB@;\n" + before).replace("@DB@", database));
    }

    /** Runs what arrives by the binlog. */
    public void log(Server source, String database) {
        source.script(database, stream.replace("@DB@", database));
    }

    public List<String> words(String key) {
        return header.containsKey(key) ? List.of(header.get(key).split(" +", -1)) : List.of();
    }

    public boolean appliesTo(Flavor source, Flavor target) {
        return words("servers").contains(source.toString())
                && (words("targets").isEmpty()
                        || words("targets").contains(target == Flavor.POSTGRES ? "postgres" : "mysql"));
    }

    /** Cases with the same answer can share a pipeline. */
    public String company() {
        return header.containsKey("refuses") || words("allows").contains("everything")
                ? name
                : header.getOrDefault("global", "default settings");
    }
}
