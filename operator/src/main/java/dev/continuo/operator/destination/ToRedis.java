package dev.continuo.operator.destination;

import static java.util.Objects.requireNonNullElse;

import dev.continuo.api.SinkRedis;
import dev.continuo.api.SinkSpec;
import dev.continuo.operator.Obstacle;
import dev.continuo.operator.spec.Periods;
import dev.continuo.operator.spec.TableNames;
import dev.continuo.operator.worker.DatabaseAccess;
import dev.continuo.protocol.KeyTemplate;
import dev.continuo.protocol.RedisSink;
import dev.continuo.protocol.SinkDestination;
import dev.continuo.protocol.TableName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

record ToRedis(SinkRedis endpoint, SinkSpec spec) implements DestinationKind {
    private record Keys(TableName table, RedisSink.Type type, KeyTemplate template) {}

    @Override
    public String title() {
        return "Redis";
    }

    /** What {@code ${schema}} and {@code ${table}} stand for. */
    @Override
    public TableName target(TableName table, @Nullable String target) {
        return target == null ? table : TableNames.in(table.schema()).parse(target);
    }

    @Override
    public SinkDestination destination(DatabaseAccess access, List<Applied> tables) {
        refuseSqlFields(tables);
        SinkRedis.Table usual = new SinkRedis.Table(
                "",
                endpoint.type(),
                endpoint.key(),
                endpoint.score(),
                endpoint.member(),
                endpoint.push(),
                endpoint.ttl());
        Map<TableName, SinkRedis.Table> overrides = overrides(tables);
        Map<String, RedisSink.Table> byTopic = new TreeMap<>();
        List<Keys> taken = new ArrayList<>();
        for (Applied applied : tables) {
            RedisSink.Table table = table(applied.table(), overrides.getOrDefault(applied.table(), usual));
            Keys keys = new Keys(
                    applied.table(),
                    table.type(),
                    template(table, applied.config().target()));
            taken.forEach(other -> requireApart(other, keys));
            taken.add(keys);
            byTopic.put(applied.config().topic(), table);
        }
        return new RedisSink(
                access.endpoint(),
                endpoint.database(),
                byTopic,
                endpoint.batchSize(),
                endpoint.multiExec(),
                endpoint.allowEviction());
    }

    private void refuseSqlFields(List<Applied> tables) {
        refuse(spec.writeMode() == SinkSpec.WriteMode.Append, "writeMode: Append", "Use the type List or Stream.");
        refuse(spec.deletes() == SinkSpec.Deletes.Soft, "deletes: Soft", "Use Hard or Ignore.");
        refuse(spec.metadataColumns(), "metadataColumns", "The types List and Stream hold whole events.");
        refuse(!spec.createTables(), "createTables: false", "Remove it.");
        refuse(spec.createIndexes(), "createIndexes", "Remove it.");
        refuse(tables.stream().anyMatch(one -> !one.config().columnTypes().isEmpty()), "columnTypes", "Remove it.");
    }

    private static void refuse(boolean given, String field, String advice) {
        if (given) {
            throw Obstacle.invalidSpec("A Redis sink does not take " + field + ". " + advice);
        }
    }

    private Map<TableName, SinkRedis.Table> overrides(List<Applied> tables) {
        Map<TableName, SinkRedis.Table> byTable = new HashMap<>();
        for (SinkRedis.Table override : requireNonNullElse(endpoint.overrides(), List.<SinkRedis.Table>of())) {
            List<TableName> named = tables.stream()
                    .map(Applied::table)
                    .filter(table -> TableNames.in(table.schema())
                            .parse(override.table())
                            .equals(table))
                    .toList();
            if (named.size() != 1) {
                throw Obstacle.invalidSpec("redis.overrides names " + override.table() + ", which is "
                        + (named.isEmpty()
                                ? "no table that the sink applies."
                                : "any of " + named + ". Give its schema."));
            }
            if (byTable.put(named.get(0), override) != null) {
                throw Obstacle.invalidSpec("redis.overrides names " + named.get(0) + " twice.");
            }
        }
        return byTable;
    }

    private RedisSink.Table table(TableName name, SinkRedis.Table own) {
        SinkRedis.Type type = requireNonNullElse(own.type(), endpoint.type());
        boolean inherits = type == endpoint.type();
        String key = own.key() == null && inherits ? endpoint.key() : own.key();
        String score = own.score() == null && inherits ? endpoint.score() : own.score();
        String member = own.member() == null && inherits ? endpoint.member() : own.member();
        SinkRedis.Push push = own.push() == null && inherits ? endpoint.push() : own.push();
        String ttl = own.ttl() == null ? endpoint.ttl() : own.ttl();
        String is = "The table " + name + " has the type " + type + ", which ";
        if (type == SinkRedis.Type.SortedSet && score == null) {
            throw Obstacle.invalidSpec(is + "needs a score. Name its column.");
        }
        if (type != SinkRedis.Type.SortedSet && (score != null || member != null)) {
            throw Obstacle.invalidSpec(is + "takes no score or member.");
        }
        if (type != SinkRedis.Type.List && push != null) {
            throw Obstacle.invalidSpec(is + "takes no push.");
        }
        return new RedisSink.Table(
                RedisSink.Type.valueOf(type.name()),
                key,
                score == null ? null : score.strip(),
                member,
                push == SinkRedis.Push.Left,
                ttl == null ? 0 : Periods.parse(ttl).toSeconds());
    }

    private static KeyTemplate template(RedisSink.Table table, TableName name) {
        try {
            table.members(name);
            return table.keys(name);
        } catch (IllegalArgumentException e) {
            throw Obstacle.invalidSpec(String.valueOf(e.getMessage()));
        }
    }

    private static void requireApart(Keys one, Keys other) {
        if (RedisSink.collide(one.type(), one.template(), other.type(), other.template())) {
            throw Obstacle.invalidSpec("The tables " + one.table() + " and " + other.table()
                    + " could be written to the same Redis key. Begin their templates with different text, such as"
                    + " ${schema}.${table}:.");
        }
    }
}
