package dev.transientretry.spring;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackages;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.transientretry.Outcome;
import dev.transientretry.Verdict;
import org.jspecify.annotations.NullMarked;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LayersTest {

    static final JavaClasses MAIN = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("dev.transientretry.spring");

    @Test
    void importsPointOneWay() {
        slices().matching("dev.transientretry.spring.(**)")
                .should()
                .beFreeOfCycles()
                .check(MAIN);
        noClasses()
                .that()
                .resideInAPackage("dev.transientretry.spring")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("dev.transientretry.spring.*..")
                .check(MAIN);
    }

    @ParameterizedTest
    @ValueSource(strings = {"actuate", "context", "dns", "durable", "http", "metrics", "tracing"})
    void nothingImportsAnOptionalIntegration(String name) {
        String integration = "dev.transientretry.spring." + name + "..";
        noClasses()
                .that()
                .resideOutsideOfPackage(integration)
                .should()
                .dependOnClassesThat()
                .resideInAPackage(integration)
                .check(MAIN);
    }

    @Test
    void theAnnotationAndItsPoliciesNeedNoOptionalLibrary() {
        noClasses()
                .that()
                .resideInAnyPackage("..spring.aop..", "..spring.config..", "..spring.site..", "..spring.mistakes..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(
                        "io.micrometer..",
                        "reactor..",
                        "kotlin..",
                        "org.springframework.web..",
                        "org.springframework.transaction..",
                        "org.springframework.jdbc..")
                .check(MAIN);
    }

    @Test
    void supportForALibraryUsesOnlyWhatAnyoneCould() {
        noClasses()
                .that()
                .resideInAPackage("..spring.client..")
                .should()
                .dependOnClassesThat(resideInAPackage("dev.transientretry..")
                        .and(resideOutsideOfPackages("dev.transientretry", "..spi", "..spring.client..")))
                .check(MAIN);
        slices().matching("..spring.client.(*)").should().notDependOnEachOther().check(MAIN);
    }

    @Test
    void noDriverOrStoreActsOnAnOutcomeOrAVerdict() {
        noClasses()
                .that()
                .resideOutsideOfPackages("..actuate", "..metrics", "..tracing")
                .should()
                .dependOnClassesThat()
                .belongToAnyOf(Outcome.class, Verdict.class)
                .check(MAIN);
    }

    @Test
    void everyPackageIsNullMarked() {
        assertThat(MAIN).allMatch(type -> type.getPackage().isAnnotatedWith(NullMarked.class));
    }
}
