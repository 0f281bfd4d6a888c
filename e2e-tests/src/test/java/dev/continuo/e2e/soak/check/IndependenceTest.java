package dev.continuo.e2e.soak.check;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;

import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.junit.jupiter.api.Test;

class IndependenceTest {
    @Test
    void theCheckerSharesNoCodeWithTheProductOrTheHarness() {
        String checker = Checker.class.getPackageName();
        classes()
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage(checker, "java..", "com.fasterxml.jackson..", "org.jspecify..")
                .check(new ClassFileImporter()
                        .withImportOption(new ImportOption.DoNotIncludeTests())
                        .importPackages(checker));
    }
}
