package dev.continuo.e2e.sandbox;

import static java.util.Objects.requireNonNull;

import dev.continuo.e2e.process.Wait;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;

/** The operator's replicas. */
public final class OperatorPods {
    public static final String NAMESPACE = "continuo-system";
    public static final Kubectl KUBECTL = new Kubectl(NAMESPACE);

    private static final String SELECTOR = "--selector=app.kubernetes.io/name=continuo-operator";

    private OperatorPods() {}

    public static List<String> all() {
        return List.of(kubectl("get", "pods", SELECTOR, "-o", "jsonpath={.items[*].metadata.name}")
                .split(" "));
    }

    /** Waits until the lease is held by a pod that exists. */
    public static String leader() {
        AtomicReference<String> leader = new AtomicReference<>("");
        Wait.until("a leader", () -> {
            String holder = kubectl(
                    "get", "lease/continuo-operator", "--ignore-not-found", "-o", "jsonpath={.spec.holderIdentity}");
            leader.set(holder);
            return !holder.isEmpty() && all().contains(holder);
        });
        return requireNonNull(leader.get());
    }

    public static void awaitReady() {
        kubectl("rollout", "status", "deployment/continuo-operator", "--timeout=4m");
    }

    /** It does not wait for the next one. */
    public static void deleteLeader() {
        kubectl("delete", "pod", leader(), "--grace-period=0", "--force");
    }

    /** As when its node dies: it cannot give up the lease, and does not come back. */
    public static void kill(String pod) {
        KUBECTL.killPod(pod);
    }

    public static String logs() {
        return kubectl("logs", SELECTOR, "--ignore-errors", "--tail=-1");
    }

    public static String metrics(String pod) {
        return kubectl("get", "--raw", "/api/v1/namespaces/" + NAMESPACE + "/pods/" + pod + ":8080/proxy/metrics");
    }

    public static String kubectl(String... arguments) {
        return KUBECTL.run(arguments);
    }
}
