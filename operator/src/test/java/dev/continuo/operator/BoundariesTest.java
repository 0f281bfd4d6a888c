package dev.continuo.operator;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BoundariesTest {
    private static final JavaClasses MODULES = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("dev.continuo");

    @ParameterizedTest(name = "{2}")
    @CsvSource(delimiter = '|', textBlock = """
            dev.continuo.operator      | java.sql                         | Only workers reach a database
            dev.continuo.operator      | dev.continuo.worker              | The operator knows workers by the protocol alone
            dev.continuo.operator.page | io.javaoperatorsdk               | The page reconciles nothing
            dev.continuo.api           | dev.continuo.protocol            | The resources do not change with the protocol
            dev.continuo.protocol      | io.fabric8                       | Workers know nothing of Kubernetes
            """)
    void aPackageDoesWithout(String user, String banned, String reason) {
        noClasses()
                .that()
                .resideInAPackage(user + "..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage(banned + "..")
                .because(reason)
                .check(MODULES);
    }

    @Test
    void onlyOnePackageTalksToKafka() {
        noClasses()
                .that()
                .resideInAPackage("dev.continuo.operator..")
                .and()
                .resideOutsideOfPackage("dev.continuo.operator.kafka")
                .should()
                .dependOnClassesThat()
                .belongToAnyOf(Admin.class, KafkaConsumer.class, KafkaProducer.class)
                .check(MODULES);
    }
}
