package dev.continuo.worker.redis;

import dev.continuo.protocol.Endpoint;
import dev.continuo.protocol.Problem;
import dev.continuo.protocol.RedisSource;
import dev.continuo.worker.runtime.Attempt;
import dev.continuo.worker.runtime.Failures;
import dev.continuo.worker.runtime.Host;
import dev.continuo.worker.runtime.ProblemException;
import dev.continuo.worker.runtime.Restart;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import redis.clients.jedis.exceptions.JedisException;

/** The server that takes the writes, as it was when it was found. */
public record Primary(Host host, Info info) {
    public static final int DEFAULT_PORT = 6379;
    private static final int OLDEST_MAJOR = 7;

    public static Primary find(Endpoint endpoint, Attempt attempt) throws IOException {
        List<Primary> found = new ArrayList<>();
        List<Problem> failures = new ArrayList<>();
        for (String text : endpoint.hosts()) {
            Host host = Host.parse(text, DEFAULT_PORT);
            try (Link link = Link.open(host, endpoint, attempt)) {
                // Without sections, which an older server could not take several of.
                Primary server = new Primary(host, Info.parse(link.call("INFO").text()));
                server.refusal().ifPresentOrElse(failures::add, () -> found.add(server));
            } catch (JedisException e) {
                failures.add(RedisProblems.explain(e, host.toString()));
            } catch (ProblemException e) {
                failures.add(e.problem());
            }
        }
        if (!found.isEmpty()) {
            return choose(found);
        }
        throw Failures.ofAllHosts(failures);
    }

    Optional<Problem> refusal() {
        if (info.get("cluster_enabled").equals("1") || info.get("redis_mode").equals("sentinel")) {
            return Optional.of(Problem.blocked(
                    "TopologyUnsupported",
                    host + " is a Sentinel or a node of a Redis Cluster. List one primary and its replicas."));
        }
        if (Integer.parseInt("0" + info.version().replaceFirst("\\D.*", "")) < OLDEST_MAJOR) {
            return Optional.of(Problem.blocked(
                    "VersionTooOld",
                    host + " runs Redis " + info.version() + ". Continuo needs " + OLDEST_MAJOR + " or later."));
        }
        return info.isPrimary()
                ? Optional.empty()
                : Optional.of(Problem.transientFault("NoPrimary", host + " is a replica. Add the primary to hosts."));
    }

    /** A promoted replica wins over the primary that it followed. Between any others, nothing tells which has the writes. */
    static Primary choose(List<Primary> primaries) {
        List<Primary> latest = primaries.stream()
                .filter(old -> primaries.stream().noneMatch(other -> other.followed(old)))
                .toList();
        if (latest.stream().map(one -> one.info.run()).distinct().count() == 1) {
            return latest.get(0);
        }
        throw new ProblemException(Problem.transientFault(
                "SeveralPrimaries",
                "Each of " + primaries.stream().map(Primary::host).toList()
                        + " is a primary. Make the others replicas of the right one, or take them out of hosts."));
    }

    private boolean followed(Primary old) {
        return !old.info.get("master_replid").isEmpty()
                && info.get("master_replid2").equals(old.info.get("master_replid"));
    }

    /** A further connection to this very process, in the source's database. */
    Link open(RedisSource source, Attempt attempt) {
        return open(source.endpoint(), source.database(), attempt);
    }

    public Link open(Endpoint endpoint, int database, Attempt attempt) {
        Link link = Link.open(host, endpoint, attempt);
        confirm(link);
        if (database != 0) {
            Reply selected = link.ask(List.of("SELECT", database));
            if (selected.failedWith("ERR")) {
                throw new ProblemException(Problem.blocked(
                        "DatabaseMissing", host + " has no database " + database + ". Check its number."));
            }
            selected.checked();
        }
        // Our reads should not keep keys from eviction. Redis before 7.2 refuses it, which does no other harm.
        link.ask(List.of("CLIENT", "NO-TOUCH", "ON"));
        return link;
    }

    /** Ends the attempt unless the link leads to this process, and that is still a primary. */
    Info confirm(Link link) {
        Info now = link.info();
        if (!now.isPrimary() || !now.run().equals(info.run())) {
            throw new Restart(host + " is no longer the primary");
        }
        return now;
    }
}
