package dev.literatim;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Test;

class ShadedJarIT {
    private static Set<String> classes(Path jar) throws IOException {
        try (ZipFile zip = new ZipFile(jar.toFile())) {
            return zip.stream()
                    .map(ZipEntry::getName)
                    .filter(name -> name.endsWith(".class") && !name.startsWith("META-INF/"))
                    .collect(Collectors.toCollection(HashSet::new));
        }
    }

    @Test
    void noClassOfOursHidesOneOfFlinks() throws IOException {
        Set<String> flinks = new HashSet<>();
        try (DirectoryStream<Path> jars = Files.newDirectoryStream(Path.of("target/lib"), "*.jar")) {
            for (Path jar : jars) {
                flinks.addAll(classes(jar));
            }
        }
        Set<String> ours = classes(Path.of("target/literatim.jar"));

        assertThat(flinks).hasSizeGreaterThan(10_000);
        assertThat(ours.stream().filter(flinks::contains)).isEmpty();
    }

    @Test
    void theSqlConnectorIsSmallAndHasOnlyItsOwnPackages() throws IOException {
        Path jar = Path.of("../flink-sql/target/flink-sql-connector-literatim-"
                + System.getProperty("literatim.version") + ".jar");
        assertThat(Files.size(jar)).isLessThan(15_000_000);
        assertThat(classes(jar))
                .contains("dev/literatim/api/ChangeStream.class")
                .allMatch(name -> name.startsWith("dev/literatim/") || name.startsWith("com/github/luben/zstd/"))
                .noneMatch(name -> name.startsWith("dev/literatim/sink/") || name.contains("/source/vitess/"));
    }
}
