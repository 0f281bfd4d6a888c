package dev.continuo.operator.sink;

import dev.continuo.api.CdcSink;
import dev.continuo.api.CdcSource;
import dev.continuo.api.SinkStatus;
import dev.continuo.api.SourceSpec;
import dev.continuo.api.SourceStatus;
import dev.continuo.api.TableTopic;
import dev.continuo.operator.Obstacle;
import dev.continuo.operator.database.SourceKind;
import dev.continuo.operator.spec.TableNames;
import dev.continuo.operator.status.Completion;
import dev.continuo.operator.status.Conditions;
import dev.continuo.operator.status.Verdict.Continuity;
import dev.continuo.operator.tenancy.SourceReference;
import dev.continuo.operator.tenancy.Tenant;
import dev.continuo.protocol.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The topics that a sink can read.
 *
 * @param warnings say so if no new changes reach them, which the sink's own lag cannot show
 * @param source the source, while that exists
 * @param whole the source is a one-off copy, and has sent all of it
 */
record Feed(
        String schemaTopic,
        List<TableTopic> topics,
        List<String> warnings,
        @Nullable CdcSource source,
        boolean whole) {

    /**
     * A source's status lists only topics that exist and are its own. They outlive it, so a sink of the same namespace can drain them.
     *
     * @param source null as well where it is not shared with the sink
     */
    static Feed of(CdcSink sink, @Nullable CdcSource source, Function<String, Tenant> tenants) {
        Feed feed = find(sink, source);
        Tenant owner =
                tenants.apply(SourceReference.of(sink, sink.getSpec().source()).namespace());
        for (TableTopic table : feed.topics()) {
            if (!owner.mayUse(table.topic())) {
                throw Obstacle.blocked("NotAllowed", "The topic " + table.topic() + " " + owner.rule());
            }
        }
        return feed;
    }

    private static Feed find(CdcSink sink, @Nullable CdcSource source) {
        SourceReference reference = SourceReference.of(sink, sink.getSpec().source());
        String theSource = "The CdcSource " + reference;
        if (source == null && reference.isForeign()) {
            throw reference.missing();
        }
        if (source != null && source.getSpec().format() == SourceSpec.Format.JsonWithSchema) {
            throw Obstacle.blocked(
                    "UnsupportedFormat",
                    theSource
                            + " has the format JsonWithSchema, which is for Kafka Connect's sinks. A CdcSink needs a source with the format Json.");
        }
        SourceStatus offered = source == null ? null : source.getStatus();
        if (source != null
                && offered != null
                && offered.topics() != null
                && !offered.topics().isEmpty()
                && offered.schemaTopic() != null) {
            Continuity continuity = Conditions.continuity(source);
            Leftovers left = Leftovers.of(sink.getStatus(), offered, reference.isForeign());
            List<String> warnings = new ArrayList<>(left.warnings());
            if (continuity.isGap()) {
                warnings.add(
                        0,
                        theSource + " has a gap (" + continuity.reason()
                                + "), so the destination may lack changes. Its own status says more.");
            }
            return new Feed(
                    offered.schemaTopic(),
                    Stream.concat(offered.topics().stream(), left.kept().stream())
                            .toList(),
                    warnings,
                    source,
                    Completion.isComplete(source));
        }
        SinkStatus known = sink.getStatus();
        if (known != null && known.topics() != null && known.schemaTopic() != null) {
            return new Feed(
                    known.schemaTopic(),
                    known.topics(),
                    List.of(theSource + (source == null ? " was deleted" : " has not started")
                            + ". The sink applies what the topics still hold, and no new changes arrive."),
                    null,
                    Completion.isComplete(sink));
        }
        throw source == null ? reference.missing() : reference.notStarted();
    }

    /**
     * The table that one of a sink's names means. Once the source is gone, only the topics tell the schema of a name
     * that gives none.
     *
     * @param all the sink's names
     */
    TableName table(String name, List<String> all) {
        if (source != null) {
            return SourceKind.of(source).tableNames().parse(name);
        }
        TableName given = TableNames.in("public").parse(name);
        if (TableNames.hasSchema(name)) {
            return given;
        }
        List<TableName> candidates = topics.stream()
                .map(topic -> TableName.parse(topic.table()))
                .filter(table -> table.table().equals(given.table()))
                .filter(table -> all.stream()
                        .noneMatch(other -> TableNames.hasSchema(other)
                                && TableNames.QUALIFIED.parse(other).equals(table)))
                .toList();
        return candidates.size() == 1 ? candidates.get(0) : given;
    }

    boolean isCopy() {
        return whole || (source != null && source.getSpec().mode() == SourceSpec.Mode.Copy);
    }
}
