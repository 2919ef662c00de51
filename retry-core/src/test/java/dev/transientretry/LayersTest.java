package dev.transientretry;

import static com.tngtech.archunit.core.domain.JavaAccess.Predicates.targetOwner;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.equivalentTo;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.fields;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaMember;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.transientretry.internal.engine.Decision;
import dev.transientretry.internal.engine.RetryLog;
import org.jspecify.annotations.NullMarked;
import org.junit.jupiter.api.Test;

class LayersTest {

    static final JavaClasses CORE = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("dev.transientretry");

    @Test
    void theCoreNeedsOnlyTheJdk() {
        classes()
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage("dev.transientretry..", "java..", "javax..", "org.jspecify..")
                .check(CORE);
    }

    @Test
    void theBridgeFromTheApiToTheEngineIsTheOnlyCycle() {
        slices().matching("dev.(**)")
                .should()
                .beFreeOfCycles()
                .ignoreDependency(belongToAnyOf(Engine.class), DescribedPredicate.alwaysTrue())
                .check(CORE);
    }

    @Test
    void theSpiShowsNoInternalType() {
        assertThat(CORE)
                .filteredOn(type -> type.getPackageName().endsWith(".spi"))
                .flatMap(JavaClass::getMembers)
                .filteredOn(member -> member.getModifiers().contains(JavaModifier.PUBLIC))
                .flatMap(JavaMember::getAllInvolvedRawTypes)
                .isNotEmpty()
                .noneMatch(type -> type.getPackageName().contains(".internal."));
    }

    @Test
    void nothingButTheDecisionActsOnAnOutcomeOrAVerdict() {
        noClasses()
                .that()
                .resideInAnyPackage("..internal..", "..spi..")
                .and()
                .doNotBelongToAnyOf(Decision.class, RetryLog.class)
                .should()
                .accessTargetWhere(targetOwner(equivalentTo(Outcome.class)
                        .or(equivalentTo(Verdict.class))
                        .or(equivalentTo(Arbiter.class))))
                .check(CORE);
    }

    @Test
    void theEnginesClassesSetNoFieldsForEachOther() {
        fields().that()
                .areDeclaredInClassesThat()
                .resideInAPackage("..engine")
                .and()
                .areNotFinal()
                .should()
                .bePrivate()
                .check(CORE);
    }

    @Test
    void everyPackageIsNullMarked() {
        assertThat(CORE).allMatch(type -> type.getPackage().isAnnotatedWith(NullMarked.class));
    }
}
