package dev.continuo.worker.redis;

import dev.continuo.protocol.Check;
import dev.continuo.protocol.Endpoint;
import dev.continuo.worker.runtime.Attempt;
import dev.continuo.worker.runtime.Host;
import dev.continuo.worker.runtime.ProblemException;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import redis.clients.jedis.exceptions.JedisException;

/** Watches the other hosts for a second primary, whose writes the source would not see. */
final class Rivals {
    private static final Check NONE = Check.unknown(
            "AsynchronousReplication",
            "Redis does not wait for its replicas. A failover that loses entries which were sent is a gap."
                    + " Those that it loses unread leave no trace.");

    private final Primary primary;
    private final Endpoint endpoint;
    private volatile Check failoverReady = NONE;

    Rivals(Primary primary, Endpoint endpoint) {
        this.primary = primary;
        this.endpoint = endpoint;
    }

    Check failoverReady() {
        return failoverReady;
    }

    /** For a thread of its own, since a host that is down takes long to ask. */
    void watch(Duration interval) throws InterruptedException, ExecutionException {
        while (true) {
            try (Attempt round = new Attempt()) {
                round.fork("rival", () -> {
                    failoverReady = look(round);
                    round.end();
                });
                round.await();
            }
            Thread.sleep(interval.toMillis());
        }
    }

    private Check look(Attempt round) throws IOException {
        for (String text : endpoint.hosts()) {
            Host host = Host.parse(text, Primary.DEFAULT_PORT);
            if (!host.equals(primary.host()) && isRival(host, round)) {
                return Check.no(
                        "SeveralPrimaries",
                        host + " is a primary too, and its writes are not captured while the source reads "
                                + primary.host() + ". Stop the old one, or make it a replica.");
            }
        }
        return NONE;
    }

    private boolean isRival(Host host, Attempt round) throws IOException {
        try (Link link = Link.open(host, endpoint, round)) {
            Info info = Info.parse(link.call("INFO").text());
            return info.isPrimary() && !info.run().equals(primary.info().run());
        } catch (JedisException | ProblemException unreachable) {
            return false;
        }
    }
}
