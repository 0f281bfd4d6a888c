package dev.continuo.worker.redis.sink;

import dev.continuo.protocol.Json;
import dev.continuo.protocol.Outcome;
import dev.continuo.protocol.Problem;
import dev.continuo.protocol.RedisSink;
import dev.continuo.protocol.SinkConfig;
import dev.continuo.worker.redis.Reply;
import dev.continuo.worker.runtime.ProblemException;
import dev.continuo.worker.sink.Audit;
import dev.continuo.worker.sink.Comparison;
import dev.continuo.worker.sink.SchemaHistory;
import dev.continuo.worker.sink.Topic;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Keeps the outcomes of a sink's verifications in Redis, and lets one replica run them. */
final class RedisAudit implements Audit {
    private static final int VERSION = 1;
    private static final Duration LEASE = Duration.ofSeconds(30);

    record Stored(int version, Outcome outcome) {}

    private final Marks marks;
    private final Servers servers;
    private final SinkConfig config;
    private final Rounds rounds;
    private final String self = UUID.randomUUID().toString();
    private boolean leads;
    private long renewedNanos;
    private @Nullable RedisComparison comparison;

    RedisAudit(Marks marks, SinkConfig config) {
        this.marks = marks;
        this.servers = marks.servers();
        this.config = config;
        rounds = new Rounds(servers, (RedisSink) config.destination());
    }

    @Override
    public Optional<Outcome> stored(String name) {
        Reply reply = servers.call("HGET", marks.keys().outcomes(), name);
        if (reply.isNil()) {
            return Optional.empty();
        }
        Stored stored = Json.read(reply.bytes(), Stored.class);
        if (stored.version() != VERSION) {
            throw new ProblemException(Problem.blocked(
                    "OutcomeUnreadable",
                    "A later worker wrote the outcome in " + marks.keys().outcomes() + ". Upgrade the worker."));
        }
        return Optional.of(stored.outcome());
    }

    /** The lease only spares work. Two replicas that verify at once do no harm, since each step of a mend is locked. */
    @Override
    public boolean tryToLead() {
        renewedNanos = System.nanoTime();
        leads = !servers.call("SET", marks.keys().verifier(), self, "NX", "PX", LEASE.toMillis())
                .isNil();
        return leads;
    }

    private void keepLead() {
        if (System.nanoTime() - renewedNanos > LEASE.toNanos() / 3) {
            renewedNanos = System.nanoTime();
            servers.call("SET", marks.keys().verifier(), self, "PX", LEASE.toMillis());
        }
    }

    @Override
    public void store(Outcome outcome) throws IOException {
        endComparison();
        servers.call("HSETNX", marks.keys().outcomes(), outcome.name(), Json.write(new Stored(VERSION, outcome)));
    }

    @Override
    public Comparison compare(Topic topic, SchemaHistory schemas) throws IOException {
        endComparison();
        Neighbours neighbours = new Neighbours(servers, marks.keys().sink());
        Target target = Target.of(config, topic, schemas, neighbours);
        // A mend would delete the other sink's keys as extra.
        neighbours.register(target);
        comparison = new RedisComparison(target, marks, rounds, config.targets().keySet(), this::keepLead);
        return comparison;
    }

    private void endComparison() throws IOException {
        RedisComparison last = comparison;
        comparison = null;
        if (last != null) {
            last.close();
        }
    }

    @Override
    public void abort() {
        servers.close();
    }

    @Override
    public void close() throws IOException {
        try (servers) {
            endComparison();
            if (leads) {
                servers.call("DEL", marks.keys().verifier());
            }
        }
    }
}
