package dev.literatim;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    /** Each package may use only those before it. */
    private static final List<String> ORDER = List.of(
            "bytes",
            "position",
            "schema",
            "text",
            "ddl",
            "catalog",
            "change",
            "encode",
            "events",
            "mapping",
            "union",
            "history",
            "filter",
            "documents",
            "decode",
            "resolve",
            "apply",
            "follow",
            "engine",
            "query",
            "net",
            "config",
            "compare",
            "connector",
            "keyvalue",
            "capture",
            "source",
            "sink",
            "flink",
            "topology",
            "api",
            "table",
            "verify",
            "check",
            "cutover",
            "watch",
            "serve",
            "cli");

    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .withImportOption(location -> !location.contains("testbed"))
            .importPackages("dev.literatim");

    @Test
    void importsGoOneWay() {
        for (int i = 0; i + 1 < ORDER.size(); i++) {
            String[] later = ORDER.subList(i + 1, ORDER.size()).stream()
                    .map(ArchitectureTest::within)
                    .toArray(String[]::new);
            noClasses()
                    .that()
                    .resideInAPackage(within(ORDER.get(i)))
                    .should()
                    .dependOnClassesThat()
                    .resideInAnyPackage(later)
                    .check(PRODUCT);
        }
    }

    @Test
    void noConnectorIsUsedFromOutside() {
        Set<String> connectors = PRODUCT.stream()
                .map(type -> type.getPackageName().split("\\.", -1))
                .filter(names -> names.length > 3 && List.of("source", "sink").contains(names[2]))
                .map(names -> names[2] + "." + names[3])
                .collect(Collectors.toSet());
        assertThat(connectors).contains("source.mysql", "sink.kafka");
        for (String connector : connectors) {
            // The SQL targets share a module that is no connector itself.
            List<String> users = connector.equals("sink.sql")
                    ? List.of(connector, "sink.postgres", "sink.mysql")
                    : List.of(connector);
            noClasses()
                    .that()
                    .resideOutsideOfPackages(
                            users.stream().map(ArchitectureTest::within).toArray(String[]::new))
                    .should()
                    .dependOnClassesThat()
                    .resideInAPackage(within(connector))
                    .check(PRODUCT);
        }
    }

    @Test
    void whatNeedsNoServerOpensNoSocket() {
        String[] udfs = ORDER.subList(0, ORDER.indexOf("query")).stream()
                .map(ArchitectureTest::within)
                .toArray(String[]::new);
        noClasses()
                .that()
                .resideInAnyPackage(udfs)
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("java.net..", "java.sql..")
                .check(PRODUCT);
    }

    private static String within(String name) {
        return "dev.literatim." + name + "..";
    }
}
