package dev.continuo.worker.redis.sink;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.continuo.protocol.Problem;
import dev.continuo.protocol.RedisSink;
import dev.continuo.worker.redis.Link;
import dev.continuo.worker.redis.sink.Committer.Result;
import dev.continuo.worker.runtime.ProblemException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.Supplier;
import redis.clients.jedis.exceptions.JedisDataException;

/** Runs rounds of one step for each shard. While Redis works on one round, the caller can make the next. */
final class Rounds {
    private static final Duration LONGEST_WAIT = Duration.ofSeconds(60);
    private static final long PAUSE_MILLIS = 10;

    /** A guard does not hold: another writer has moved it, or Redis has gone back. */
    static final class FencedException extends RuntimeException {
        private static final long serialVersionUID = 1L;

        FencedException(String key, boolean gone) {
            super(
                    gone
                            ? "The key " + key + " is gone: Redis was flushed, or lost or evicted it. The sink applies"
                                    + " the topic again from its start."
                            : "The key " + key + " has changed: another replica has taken the partition over, or Redis"
                                    + " has gone back. The sink starts again from the offsets that Redis has.");
        }
    }

    private final Servers servers;
    private final Committer committer;
    private List<Supplier<Result>> results = List.of();
    private List<Step> running = List.of();

    Rounds(Servers servers, RedisSink config) {
        this.servers = servers;
        committer = requireNonNullElse(config.multiExec(), !servers.isCluster()) ? new MultiExec() : new Script();
    }

    void run(List<Step> round) throws InterruptedException {
        begin(round);
        finish();
    }

    /** Moves one guard, wherever its key is. */
    void runAlone(Step.Guard guard) throws InterruptedException {
        Servers.Place place = servers.locate(guard.key().getBytes(UTF_8));
        Step step = new Step(List.of(guard), List.of());
        settle(place, step, send(place, step).get());
    }

    /** Lets Redis read a round behind the running one. Only {@link #finish} may come before its {@link #begin} or {@link #withdraw}. */
    void stage(List<Step> round) {
        if (!running.isEmpty() && !servers.isCluster() && !round.get(0).isIdle()) {
            servers.sending(() -> {
                committer.stage(servers.link(home(0).host()), round.get(0));
                return round;
            });
        }
    }

    void withdraw() {
        committer.withdraw();
    }

    /** The servers may take only reads until {@link #finish}. */
    void begin(List<Step> round) {
        List<Supplier<Result>> sent = new ArrayList<>();
        for (int shard = 0; shard < round.size(); shard++) {
            Step step = round.get(shard);
            sent.add(step.isIdle() ? Committer.Done::new : send(home(shard), step));
        }
        running = round;
        results = sent;
    }

    void finish() throws InterruptedException {
        try {
            awaitRunning();
        } catch (ProblemException e) {
            // The caller would halt the table at hand and go on, but the round may be of an earlier batch.
            throw e.problem().kind() == Problem.Kind.Blocked ? new IllegalStateException("A write failed", e) : e;
        }
    }

    private void awaitRunning() throws InterruptedException {
        List<Step> round = running;
        List<Supplier<Result>> awaited = results;
        running = List.of();
        results = List.of();
        List<Result> firsts = awaited.stream().map(Supplier::get).toList();
        BitSet done = new BitSet();
        for (int shard = 0; shard < round.size(); shard++) {
            done.set(shard, firsts.get(shard) instanceof Committer.Done);
        }
        for (int shard = 0; shard < round.size(); shard++) {
            Step rest = round.get(shard);
            Result result = settle(home(shard), rest, firsts.get(shard));
            while (result instanceof Committer.Stopped stop) {
                forward(rest.ops().get(stop.op()), stop.error(), shard, round, done);
                rest = new Step(
                        rest.guards(),
                        rest.ops().subList(stop.op() + 1, rest.ops().size()));
                result = settle(home(shard), rest, send(home(shard), rest).get());
            }
            done.set(shard);
        }
    }

    /** A key that has moved to another shard is written there, under that shard's guards. */
    private void forward(Op op, String error, int from, List<Step> round, BitSet done) throws InterruptedException {
        Servers.Place place = servers.locate(op.key());
        int shard = servers.layout().hosts().indexOf(place.host());
        if (shard == from) {
            throw new JedisDataException(error);
        }
        if (shard < 0) {
            throw Servers.topologyChanged();
        }
        Step step = round.get(shard).aside(op, done.get(shard));
        if (settle(place, step, send(place, step).get()) instanceof Committer.Stopped stop) {
            throw new JedisDataException(stop.error());
        }
    }

    /** Sends the step again until it is done or stopped. */
    private Result settle(Servers.Place place, Step step, Result first) throws InterruptedException {
        long start = System.nanoTime();
        Result result = first;
        while (result instanceof Committer.Raced || result instanceof Committer.Refused) {
            if (result instanceof Committer.Refused refused && !refused.guard().waits()) {
                throw new FencedException(refused.guard().key(), refused.found().isEmpty());
            }
            if (System.nanoTime() - start > LONGEST_WAIT.toNanos()) {
                throw new ProblemException(Problem.transientFault(
                        "DestinationLocked",
                        "A mend has kept the sink from writing for " + LONGEST_WAIT.toSeconds()
                                + " seconds. The sink waits, and nothing is lost."));
            }
            Thread.sleep(PAUSE_MILLIS);
            result = send(place, step).get();
        }
        return result;
    }

    private Supplier<Result> send(Servers.Place place, Step step) {
        Link link = servers.link(place.host());
        if (place.asking()) {
            link.call("ASKING");
        }
        return servers.sending(() -> committer.send(link, step));
    }

    private Servers.Place home(int shard) {
        return new Servers.Place(servers.layout().hosts().get(shard), false);
    }
}
