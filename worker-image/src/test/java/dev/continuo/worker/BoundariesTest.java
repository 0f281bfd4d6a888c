package dev.continuo.worker;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class BoundariesTest {
    private static final JavaClasses WORKER = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("dev.continuo.worker");

    private static String[] packages(String names) {
        return Stream.of(names.split(" "))
                .map(name -> "dev.continuo.worker." + name + "..")
                .toArray(String[]::new);
    }

    @Test
    void packagesFormNoCycle() {
        slices().matching("dev.continuo.worker.(*)..").should().beFreeOfCycles().check(WORKER);
    }

    @Test
    void postgresReadersDoNotKnowEachOther() {
        slices().matching("dev.continuo.worker.postgres.source.(*)")
                .should()
                .notDependOnEachOther()
                .check(WORKER);
    }

    @ParameterizedTest
    @ValueSource(strings = {"postgres", "mysql", "mongodb", "redis", "amqp", "preview"})
    void onlyMainKnowsASystemsPackage(String system) {
        noClasses()
                .that()
                .resideOutsideOfPackages("dev.continuo.worker", packages(system)[0])
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(packages(system))
                .check(WORKER);
    }

    @ParameterizedTest
    @CsvSource({"sink sql, source capture copy", "source capture copy, sink"})
    void sourcesAndSinksMeetOnlyInKafka(String side, String other) {
        noClasses()
                .that()
                .resideInAnyPackage(packages(side))
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(packages(other))
                .check(WORKER);
    }

    @ParameterizedTest
    @CsvSource({
        "org.postgresql, postgres",
        "org.mariadb, mysql",
        "com.mongodb, mongodb",
        "redis.clients, redis",
        "org.apache.qpid, amqp",
        "io.debezium, debezium postgres mysql preview"
    })
    void aClientStaysInItsPackage(String library, String users) {
        noClasses()
                .that()
                .resideOutsideOfPackages(packages(users))
                .should()
                .dependOnClassesThat()
                .resideInAPackage(library + "..")
                .check(WORKER);
    }
}
