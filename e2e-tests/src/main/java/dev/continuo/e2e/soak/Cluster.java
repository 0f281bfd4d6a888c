package dev.continuo.e2e.soak;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.continuo.e2e.process.Scratch;
import dev.continuo.e2e.process.Wait;
import dev.continuo.e2e.sandbox.Kubectl;
import dev.continuo.e2e.sandbox.OperatorPods;
import dev.continuo.e2e.sandbox.Sandbox;
import dev.continuo.e2e.soak.check.Gap;
import dev.continuo.protocol.Credentials;
import dev.continuo.protocol.PostgresConnection;
import dev.continuo.protocol.Requests;
import dev.continuo.protocol.ResourceId;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The sandbox: its Kafka, and the real operator, which gets resources as from a user. */
final class Cluster implements Platform {
    private static final String NAME = "shop";
    private static final String SOURCE = "cdcsource/" + NAME;
    private static final String SINK = "cdcsink/" + NAME;

    private final Kubectl kubectl =
            new Kubectl("soak-" + UUID.randomUUID().toString().substring(0, 6));
    private final Map<String, Credentials> secrets = new HashMap<>();
    private final List<Pod> pods = new ArrayList<>();
    private Map<OneOff, Map<String, Object>> oneOffs = Map.of();

    private record OneOff(String kind, String name) {}

    @Override
    public ResourceId sourceId() {
        return new ResourceId(kubectl.namespace(), NAME);
    }

    @Override
    public Map<String, Object> kafka() {
        return Sandbox.kafkaProperties();
    }

    @Override
    public void deploy(Plan plan) {
        PostgresConnection destination = plan.destination();
        kubectl.run("create", "namespace", kubectl.namespace());
        secrets.put("source-db", plan.origin().credentials());
        secrets.put("sink-db", requireNonNull(destination.credentials()));
        passwordsChanged();
        Map<String, Object> source = new HashMap<>(plan.origin().spec("source-db"));
        source.put(
                "tables",
                Stream.of(Table.values())
                        .map(table -> Map.of("name", table.qualified()))
                        .toList());
        source.put("topics", Map.of("partitions", Topics.PARTITIONS));
        source.put("snapshot", Map.of("rowsPerSecond", ROWS_PER_SECOND));
        source.put("onGap", plan.onGap());
        apply("CdcSource", NAME, source);
        Map<String, Object> postgres = Map.of(
                "hosts", destination.hosts(), "database", destination.database(), "credentialsSecret", "sink-db");
        apply("CdcSink", NAME, Map.of("source", NAME, "replicas", Rig.REPLICAS, "postgres", postgres));
        Wait.until(
                "the operator to make the topics",
                Wait.DEADLINE,
                () -> kubectl.get(SOURCE).at("/status/topics").size() == Table.values().length,
                this::describe);
        pods.add(new ClusterPod("source", new Replicas(kubectl, "continuo.dev/source", 1), 0));
        Replicas sinks = new Replicas(kubectl, "continuo.dev/sink", Rig.REPLICAS);
        for (int n = 0; n < Rig.REPLICAS; n++) {
            pods.add(new ClusterPod("sink " + n, sinks, n));
        }
    }

    @Override
    public List<Pod> pods() {
        return List.copyOf(pods);
    }

    @Override
    public synchronized void request(Requests latest) {
        Map<OneOff, Map<String, Object>> wanted = resourcesFor(latest);
        wanted.forEach((one, spec) -> {
            if (!spec.equals(oneOffs.get(one))) {
                apply(one.kind(), one.name(), spec);
            }
        });
        oneOffs.keySet().stream()
                .filter(one -> !wanted.containsKey(one))
                .forEach(one -> kubectl.run("delete", one.kind(), one.name(), "--wait=false"));
        oneOffs = wanted;
    }

    private static Map<OneOff, Map<String, Object>> resourcesFor(Requests requests) {
        if (!requests.resends().isEmpty()) {
            throw new IllegalArgumentException("No fault on Kubernetes calls for a resend.");
        }
        Map<OneOff, Map<String, Object>> specs = new HashMap<>();
        for (Requests.Repair repair : requests.repairs()) {
            specs.put(new OneOff("CdcSnapshot", repair.name()), Map.of("source", NAME, "mode", "Repair"));
        }
        for (Requests.Upgrade upgrade : requests.upgrades()) {
            specs.put(
                    new OneOff("CdcUpgrade", upgrade.name()),
                    Map.of(
                            "source",
                            NAME,
                            "fence",
                            upgrade.fence(),
                            "drainTimeout",
                            upgrade.drainTimeoutSeconds() + "s",
                            "resume",
                            upgrade.resume()));
        }
        return specs;
    }

    @Override
    public synchronized void passwordsChanged() {
        secrets.forEach((name, credentials) -> kubectl.secret(
                name, Map.of("username", credentials.username(), "password", requireNonNull(credentials.password()))));
    }

    @Override
    public boolean showsFlow() {
        JsonNode source = kubectl.get(SOURCE);
        return holds(source, "Ready")
                && holds(source, "Continuous")
                && gaps(source.at("/status/gaps"))
                        .equals(gaps(pods.get(0).status().at("/source/gaps")))
                && holds(kubectl.get(SINK), "Ready")
                // A finished one-off's finalizer must not stay.
                && kubectl.run("get", "cdcsnapshots,cdcupgrades", "-o", "name").isBlank();
    }

    private static boolean holds(JsonNode resource, String type) {
        return Kubectl.condition(resource, type).path("status").asText().equals("True");
    }

    private static Set<Gap> gaps(JsonNode list) {
        return list.valueStream().map(Gap::parse).collect(Collectors.toSet());
    }

    @Override
    public String describe() {
        return kubectl.run("get", "continuo,pods", "-o", "wide");
    }

    @Override
    public String suffer(Fault fault, Duration hold) throws InterruptedException {
        return switch (fault) {
            case CrashKafka -> crashKafka();
            case KillOperator -> killOperator();
            case FreezeOperator -> freezeOperator(hold);
            default -> throw new IllegalArgumentException(fault + " needs plain processes");
        };
    }

    private static String crashKafka() {
        Sandbox.killKafka();
        Sandbox.startKafka();
        return "it was killed, and answers again";
    }

    private static String killOperator() {
        String leader = OperatorPods.leader();
        OperatorPods.KUBECTL.killPod(leader);
        return "the lease went from " + leader + " to " + OperatorPods.leader();
    }

    /** For twice the hold, so that a long one outlasts the lease, and the old leader wakes beside the new. */
    private static String freezeOperator(Duration hold) throws InterruptedException {
        String leader = OperatorPods.leader();
        OperatorPods.KUBECTL.freezePod(leader, hold.multipliedBy(2));
        return leader + " stood still, and " + (leader.equals(OperatorPods.leader()) ? "kept" : "lost") + " the lease";
    }

    private void apply(String kind, String name, Map<String, Object> spec) {
        kubectl.apply("continuo.dev/v1alpha1", kind, name, "spec", spec);
    }

    @Override
    public void close() {
        Scratch.write(Scratch.log("operator"), OperatorPods.logs());
        Scratch.write(Scratch.log("events"), kubectl.run("get", "events", "--sort-by=.lastTimestamp"));
        Scratch.write(
                Scratch.log("workers"),
                kubectl.run(
                        "logs",
                        "-l",
                        "app.kubernetes.io/managed-by=continuo",
                        "--prefix",
                        "--ignore-errors",
                        "--tail=-1"));
        kubectl.run("delete", "namespace", kubectl.namespace(), "--wait=false", "--ignore-not-found");
    }
}
