package dev.continuo.worker.redis.sink;

import dev.continuo.protocol.Endpoint;
import dev.continuo.protocol.Problem;
import dev.continuo.protocol.RedisSink;
import dev.continuo.worker.redis.Info;
import dev.continuo.worker.redis.Link;
import dev.continuo.worker.redis.Primary;
import dev.continuo.worker.redis.Reply;
import dev.continuo.worker.runtime.Attempt;
import dev.continuo.worker.runtime.Host;
import dev.continuo.worker.runtime.ProblemException;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.exceptions.JedisException;
import redis.clients.jedis.exceptions.JedisRedirectionException;

/** A sink's connections to its primaries. One thread uses it, and another may close it. */
final class Servers implements AutoCloseable {
    private static final Duration SEND_DEADLINE = Duration.ofSeconds(60);
    private static final int MOST_REDIRECTS = 5;

    /** Where a key is. One that is on its way there can be reached only after ASKING. */
    record Place(Host host, boolean asking) {}

    private final Attempt attempt = new Attempt();
    private final SendDeadline sendDeadline = new SendDeadline(SEND_DEADLINE, attempt::close);
    private final Endpoint endpoint;
    private final Map<Host, Link> links = new HashMap<>();
    private final Set<Integer> knownAnchors = new TreeSet<>();
    private final boolean cluster;
    private List<Host> owners = List.of();
    private Layout layout;

    Servers(RedisSink config, OwnKeys keys) throws IOException {
        endpoint = config.endpoint();
        attempt.onClose(sendDeadline);
        try {
            Host node = clusterNode();
            cluster = node != null;
            if (node == null) {
                Primary primary = Primary.find(endpoint, attempt);
                links.put(primary.host(), primary.open(endpoint, config.database(), attempt));
                layout = Layout.of(primary.host());
            } else {
                requireFitForCluster(config, node);
                owners = owners(node);
                layout = Layout.of(owners, List.of());
                findAnchors(keys);
                layout = Layout.of(owners, knownAnchors);
            }
            knownAnchors.addAll(layout.anchors());
        } catch (IOException | RuntimeException e) {
            attempt.close();
            throw e;
        }
    }

    /** The first host that answers decides. Where none does, {@link Primary#find} says why. */
    private @Nullable Host clusterNode() {
        for (String text : endpoint.hosts()) {
            Host host = Host.parse(text, Primary.DEFAULT_PORT);
            try (Link link = Link.open(host, endpoint, attempt)) {
                return info(link, "cluster").get("cluster_enabled").equals("1") ? host : null;
            } catch (JedisException | IOException unreachable) {
                // The next host may answer.
            }
        }
        return null;
    }

    private static void requireFitForCluster(RedisSink config, Host node) {
        if (config.database() != 0 || Boolean.TRUE.equals(config.multiExec())) {
            throw new ProblemException(Problem.blocked(
                    "TopologyUnsupported",
                    node + " is a node of a Redis Cluster, which has only database 0 and no MULTI across slots."
                            + " Remove database and multiExec. Each shard is still written atomically."));
        }
    }

    private List<Host> owners(Host node) {
        Host[] found = new Host[Layout.SLOTS];
        for (Reply range : link(node).call("CLUSTER", "SLOTS").items()) {
            List<Reply> fields = range.items();
            List<Reply> primary = fields.get(2).items();
            Host owner = announced(
                    primary.get(0).isNil() ? "" : primary.get(0).text(),
                    (int) primary.get(1).number(),
                    node);
            Arrays.fill(found, (int) fields.get(0).number(), (int) fields.get(1).number() + 1, owner);
        }
        if (Arrays.asList(found).contains(null)) {
            throw new ProblemException(Problem.transientFault(
                    "NoPrimary", "The Redis Cluster of " + node + " has slots that no node serves. The sink waits."));
        }
        return List.of(found);
    }

    /** A node that gives no name means the one that it was reached by. */
    private static Host announced(String name, int port, Host speaker) {
        return new Host(name.isEmpty() ? speaker.name() : name, port);
    }

    /** Slots may have moved since the marks were written, so each slot is asked. */
    private void findAnchors(OwnKeys keys) {
        List<Reply> found = ask(IntStream.range(0, Layout.SLOTS)
                .mapToObj(slot -> Op.command("EXISTS", keys.anchor(slot)))
                .toList());
        IntStream.range(0, Layout.SLOTS)
                .filter(slot -> found.get(slot).number() > 0)
                .forEach(knownAnchors::add);
    }

    boolean isCluster() {
        return cluster;
    }

    Layout layout() {
        return layout;
    }

    /** The layout's, and those of earlier ones. A caller adds those that it learns of. */
    Set<Integer> knownAnchors() {
        return knownAnchors;
    }

    /** Answers whether slots have moved between the shards. Any larger change ends the attempt. */
    boolean followSlots() {
        if (!cluster) {
            return false;
        }
        List<Host> now = owners(layout.hosts().get(0));
        if (now.equals(owners)) {
            return false;
        }
        Layout next = Layout.of(now, layout.anchors());
        if (!next.anchors().equals(layout.anchors()) || !next.hosts().equals(layout.hosts())) {
            throw topologyChanged();
        }
        owners = now;
        layout = next;
        return true;
    }

    static ProblemException topologyChanged() {
        return new ProblemException(Problem.transientFault(
                "TopologyChanged",
                "Redis has failed over, or is moving slots. The sink starts again from the offsets that Redis has."));
    }

    Link link(Host host) {
        return links.computeIfAbsent(host, absent -> Link.open(host, endpoint, attempt));
    }

    static Info info(Link link, String... sections) {
        return Info.parse(
                link.call(Stream.concat(Stream.of("INFO"), Stream.of(sections)).toArray())
                        .text());
    }

    /** An error is thrown. */
    Reply call(Object... command) {
        return ask(List.<byte[][]>of(Op.command(command))).get(0).checked();
    }

    /** Sends each command to where its first argument, a key, is. An error is an answer. */
    List<Reply> ask(List<byte[][]> commands) {
        return askAhead(commands).get();
    }

    /** The same, without waiting for the answers. */
    Supplier<List<Reply>> askAhead(List<byte[][]> commands) {
        List<Supplier<List<Reply>>> runs = sending(() -> send(commands));
        return () -> {
            List<Reply> replies = new ArrayList<>(commands.size());
            runs.forEach(run -> replies.addAll(run.get()));
            for (int i = 0; i < commands.size(); i++) {
                if (replies.get(i).value() instanceof JedisRedirectionException) {
                    replies.set(i, chase(commands.get(i)).getValue());
                }
            }
            return replies;
        };
    }

    private List<Supplier<List<Reply>>> send(List<byte[][]> commands) {
        // A link that fails to open must not leave the others with replies that nobody expects.
        List<Link> ways =
                commands.stream().map(command -> link(home(command[1]).host())).toList();
        for (int i = 0; i < commands.size(); i++) {
            ways.get(i).send(commands.get(i));
        }
        List<Supplier<List<Reply>>> runs = new ArrayList<>();
        for (int from = 0, to = 1; from < commands.size(); to++) {
            if (to == commands.size() || !ways.get(to).equals(ways.get(from))) {
                runs.add(ways.get(from).expect(to - from));
                from = to;
            }
        }
        return runs;
    }

    Place locate(byte[] key) {
        return chase(Op.command("EXISTS", key)).getKey();
    }

    private Place home(byte[] key) {
        return new Place(layout.hosts().get(layout.shardOf(key)), false);
    }

    private Map.Entry<Place, Reply> chase(byte[][] command) {
        Place place = home(command[1]);
        for (int i = 0; i < MOST_REDIRECTS; i++) {
            Link link = link(place.host());
            if (place.asking()) {
                link.call("ASKING");
            }
            Reply reply = link.ask(List.of(command));
            if (!(reply.value() instanceof JedisRedirectionException redirect)) {
                return Map.entry(place, reply);
            }
            HostAndPort target = redirect.getTargetNode();
            place = new Place(announced(target.getHost(), target.getPort(), place.host()), reply.failedWith("ASK"));
        }
        throw topologyChanged();
    }

    /** A server that hangs would hold a large write for ever. */
    <T> T sending(Supplier<T> work) {
        return sendDeadline.during(work);
    }

    @Override
    public void close() {
        attempt.close();
    }
}
