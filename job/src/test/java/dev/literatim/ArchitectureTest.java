package dev.literatim;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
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
            "documents",
            "decode",
            "apply",
            "follow",
            "engine",
            "net",
            "config",
            "delivery",
            "source",
            "sink",
            "topology",
            "api",
            "verify",
            "check",
            "cutover",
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
        noClasses()
                .that()
                .resideInAPackage(within("sink"))
                .should()
                .dependOnClassesThat()
                .resideInAPackage(within("source"))
                .check(PRODUCT);
    }

    @Test
    void whatNeedsNoServerOpensNoSocket() {
        String[] udfs = ORDER.subList(0, ORDER.indexOf("net")).stream()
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
