package dev.continuo.e2e.cluster;

import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.continuo.e2e.kafka.TopicReader;
import dev.continuo.e2e.postgres.Writer;
import dev.continuo.e2e.process.Unchecked;
import dev.continuo.e2e.process.Wait;
import dev.continuo.e2e.sandbox.Sandbox;
import dev.continuo.protocol.Json;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.ScramCredentialInfo;
import org.apache.kafka.clients.admin.ScramMechanism;
import org.apache.kafka.clients.admin.UserScramCredentialUpsertion;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartitionInfo;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;

/** What Kafka's administrator sees. */
final class KafkaView {
    private KafkaView() {}

    static <T> T ask(Function<Admin, KafkaFuture<T>> question) {
        try (Admin admin = Admin.create(Sandbox.kafkaProperties())) {
            return Unchecked.get(() -> question.apply(admin).get());
        }
    }

    static Set<String> topics() {
        return ask(admin -> admin.listTopics().names());
    }

    static List<String> users() {
        return ask(admin -> admin.describeUserScramCredentials().users());
    }

    static String setting(String topic, String key) {
        ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
        return ask(admin -> admin.describeConfigs(List.of(resource)).all())
                .get(resource)
                .get(key)
                .value();
    }

    /** The topic has each acknowledged change once, each key's in order, and beyond them only uncertain ones. */
    static void assertStreamedOnceInOrder(String topic, Writer writer) {
        Map<Long, Long> versions = new HashMap<>();
        List<Writer.Change> streamed = new ArrayList<>();
        for (ConsumerRecord<String, String> record : TopicReader.readCommitted(Sandbox.kafkaProperties(), topic)) {
            if (record.value() == null) {
                continue;
            }
            long id = Json.read(record.key(), JsonNode.class).get("id").asLong();
            JsonNode event = Json.read(record.value(), JsonNode.class);
            String op = event.get("op").asText();
            if (!op.equals("d")) {
                versions.put(id, event.at("/after/version").asLong());
            }
            if (!op.equals("r")) {
                streamed.add(new Writer.Change(id, versions.get(id), op.equals("d")));
            }
        }
        assertThat(streamed).doesNotHaveDuplicates();
        List<Writer.Change> acknowledged = writer.acknowledged();
        streamed.removeAll(writer.uncertain().stream()
                .filter(change -> !acknowledged.contains(change))
                .toList());
        assertThat(streamed.stream().collect(groupingBy(Writer.Change::id)))
                .isNotEmpty()
                .isEqualTo(acknowledged.stream().collect(groupingBy(Writer.Change::id)));
    }

    /** Each as {@code OPERATION name}. */
    static List<String> acls(String user) {
        return ask(admin -> admin.describeAcls(AclBindingFilter.ANY).values()).stream()
                .filter(acl -> acl.entry().principal().equals("User:" + user))
                .map(acl -> acl.entry().operation() + " " + acl.pattern().name())
                .toList();
    }

    static void createUser(String name, String password) {
        ScramCredentialInfo scram = new ScramCredentialInfo(ScramMechanism.SCRAM_SHA_512, 4096);
        ask(admin -> admin.alterUserScramCredentials(List.of(new UserScramCredentialUpsertion(name, scram, password)))
                .all());
        Wait.until("the user " + name, () -> users().contains(name));
    }

    /** Grants Describe, as an administrator would by hand. */
    static AclBinding grant(String user, String topic) {
        AclBinding acl = new AclBinding(
                new ResourcePattern(ResourceType.TOPIC, topic, PatternType.LITERAL),
                new AccessControlEntry("User:" + user, "*", AclOperation.DESCRIBE, AclPermissionType.ALLOW));
        ask(admin -> admin.createAcls(List.of(acl)).all());
        Wait.until("the ACL", () -> acls(user).contains("DESCRIBE " + topic));
        return acl;
    }

    static void set(String topic, Map<String, String> settings) {
        List<AlterConfigOp> changes = settings.entrySet().stream()
                .map(entry ->
                        new AlterConfigOp(new ConfigEntry(entry.getKey(), entry.getValue()), AlterConfigOp.OpType.SET))
                .toList();
        ask(admin -> admin.incrementalAlterConfigs(
                        Map.of(new ConfigResource(ConfigResource.Type.TOPIC, topic), changes))
                .all());
    }

    static TopicPartitionInfo partition(String topic) {
        return ask(admin -> admin.describeTopics(List.of(topic)).allTopicNames())
                .get(topic)
                .partitions()
                .get(0);
    }
}
