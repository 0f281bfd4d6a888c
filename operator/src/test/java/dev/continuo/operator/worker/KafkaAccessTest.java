package dev.continuo.operator.worker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.continuo.api.CdcSource;
import dev.continuo.operator.Resources;
import dev.continuo.operator.Settings;
import dev.continuo.operator.kafka.Grant;
import dev.continuo.protocol.Credentials;
import dev.continuo.protocol.KafkaConnection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.acl.AclOperation;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KafkaAccessTest {
    private static final List<Grant> GRANTS = List.of(Grant.topic("team.t", AclOperation.READ));

    @ParameterizedTest
    @CsvSource({
        // SCRAM, manageUsers, manageAcls, worker.kafkaSecret; the Secret that is mounted, and whether ACLs are listed
        "false, true,  true,  null,  ,                  false",
        "true,  true,  true,  null,  shop-source-kafka, false",
        "true,  true,  false, null,  shop-source-kafka, true",
        "true,  true,  true,  given, given,             true",
        "true,  false, true,  given, given,             true"
    })
    void table(boolean scram, boolean users, boolean acls, String given, String mounted, boolean listed) {
        KafkaConnection.Sasl operators =
                new KafkaConnection.Sasl("SCRAM-SHA-512", new Credentials("operator-name", "operator-password"));
        KafkaAccess access = new KafkaAccess(new Settings(
                0,
                new KafkaConnection("k:1", null, scram ? operators : null),
                users,
                acls,
                null,
                null,
                0,
                Map.of(),
                List.of(),
                Set.of(),
                null,
                null));
        CdcSource source = Resources.source("shop", "worker: {kafkaSecret: " + given + "}");
        SecretMount mount = access.mount(source, Resources.AROUND);
        assertThat(mount == null ? null : mount.secret()).isEqualTo(mounted);
        assertThat(access.requiredAcls(source, GRANTS)).isEqualTo(listed ? List.of("Topic team.t: Read") : List.of());
        assertThat(access.connection(mount).toString()).doesNotContain("operator-");
    }
}
