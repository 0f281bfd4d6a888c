package dev.continuo.operator.destination;

import static java.util.Objects.requireNonNullElse;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE;
import static org.apache.kafka.common.acl.AclOperation.READ;
import static org.apache.kafka.common.acl.AclOperation.WRITE;

import dev.continuo.api.CdcSink;
import dev.continuo.api.OnCall;
import dev.continuo.api.SinkAmqp;
import dev.continuo.api.SinkSpec;
import dev.continuo.operator.Obstacle;
import dev.continuo.operator.kafka.Grant;
import dev.continuo.operator.kafka.TopicSpec;
import dev.continuo.operator.spec.Sizes;
import dev.continuo.operator.worker.DatabaseAccess;
import dev.continuo.operator.worker.WorkerId;
import dev.continuo.protocol.AddressTemplate;
import dev.continuo.protocol.AmqpSink;
import dev.continuo.protocol.SinkDestination;
import dev.continuo.protocol.Topics;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

record ToAmqp(SinkAmqp endpoint, CdcSink sink) implements DestinationKind {
    private static final String DEFAULT_ADDRESS = "{schema}.{table}";
    private static final int LONGEST_ADDRESS = 255;
    private static final long MOST_MESSAGE_BYTES = 512L << 20;

    @Override
    public String title() {
        return "AMQP";
    }

    @Override
    public SinkDestination destination(DatabaseAccess access, List<Applied> tables) {
        refuseWhatNeedsTables(tables);
        return new AmqpSink(
                access.endpoint(),
                checked("amqp.address", requireNonNullElse(endpoint.address(), DEFAULT_ADDRESS)),
                addressesByTopic(tables),
                AmqpSink.AddressType.valueOf(endpoint.addressType().name()),
                maxMessageBytes(),
                OnCall.ACCEPT_GAP.valueOn(sink));
    }

    @Override
    public List<TopicSpec> topics() {
        return List.of(new TopicSpec(positionsTopic(), 1, null, Topics.stateSettings(), Set.of(), true));
    }

    @Override
    public List<Grant> grants() {
        return List.of(Grant.topic(positionsTopic(), READ, WRITE, DESCRIBE));
    }

    private String positionsTopic() {
        return WorkerId.of(sink).resource().positionsTopic();
    }

    private void refuseWhatNeedsTables(List<Applied> tables) {
        SinkSpec spec = sink.getSpec();
        refuse(spec.deletes() == SinkSpec.Deletes.Soft, "deletes: Soft", "Hard sends each delete, and Ignore none.");
        refuse(!spec.createTables(), "createTables", "The broker's settings decide whether it makes an address.");
        refuse(spec.createIndexes(), "createIndexes", "A broker has no indexes.");
        refuse(spec.metadataColumns(), "metadataColumns", "Each message has these facts as properties.");
        for (Applied table : tables) {
            refuse(table.entry().target() != null, "The target of " + table.table(), "Use amqp.addresses.");
            refuse(
                    !table.config().columnTypes().isEmpty(),
                    "columnTypes of " + table.table(),
                    "A message holds the event as it is.");
        }
    }

    private static void refuse(boolean given, String field, String instead) {
        if (given) {
            throw Obstacle.invalidSpec(field + " does not apply to an AMQP sink. Remove it. " + instead);
        }
    }

    private Map<String, String> addressesByTopic(List<Applied> tables) {
        Map<String, String> byTopic = new TreeMap<>();
        requireNonNullElse(endpoint.addresses(), Map.<String, String>of()).forEach((name, address) -> {
            List<Applied> named = tables.stream()
                    .filter(one -> List.of(
                                    one.entry().name(),
                                    one.table().toString(),
                                    one.table().table())
                            .contains(name))
                    .toList();
            if (named.size() != 1) {
                throw Obstacle.invalidSpec("amqp.addresses names " + name + ", and the sink has " + named.size()
                        + " tables of that name. Write schema.table, as status.topics does.");
            }
            if (byTopic.put(named.get(0).config().topic(), checked("amqp.addresses of " + name, address)) != null) {
                throw Obstacle.invalidSpec(
                        "amqp.addresses names " + named.get(0).table() + " twice.");
            }
        });
        return byTopic;
    }

    private static String checked(String field, String address) {
        if (address.length() > LONGEST_ADDRESS) {
            throw Obstacle.invalidSpec(field + " has over " + LONGEST_ADDRESS + " characters.");
        }
        try {
            return new AddressTemplate(address).text();
        } catch (IllegalArgumentException e) {
            throw Obstacle.invalidSpec(field + " cannot be used. " + e.getMessage());
        }
    }

    private @Nullable Integer maxMessageBytes() {
        if (endpoint.maxMessageSize() == null) {
            return null;
        }
        long bytes = Sizes.bytes(endpoint.maxMessageSize());
        if (bytes > MOST_MESSAGE_BYTES) {
            throw Obstacle.invalidSpec("amqp.maxMessageSize is over 512Mi, which no event is.");
        }
        return (int) bytes;
    }
}
