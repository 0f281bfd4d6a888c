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
        return List.of(KUBECTL.run("get", "pods", SELECTOR, "-o", "jsonpath={.items[*].metadata.name}")
                .split(" "));
    }

    /** Waits until the lease is held by a pod that exists. */
    public static String leader() {
        AtomicReference<String> leader = new AtomicReference<>("");
        Wait.until("a leader", () -> {
            String holder = KUBECTL.run(
                    "get", "lease/continuo-operator", "--ignore-not-found", "-o", "jsonpath={.spec.holderIdentity}");
            leader.set(holder);
            return !holder.isEmpty() && all().contains(holder);
        });
        return requireNonNull(leader.get());
    }

    public static void awaitReady() {
        KUBECTL.run("rollout", "status", "deployment/continuo-operator", "--timeout=4m");
    }

    /** It does not wait for the next one. */
    public static void deleteLeader() {
        KUBECTL.run("delete", "pod", leader(), "--grace-period=0", "--force");
    }

    public static String logs() {
        return KUBECTL.run("logs", SELECTOR, "--ignore-errors", "--tail=-1");
    }

    public static String metrics(String pod) {
        return KUBECTL.run("get", "--raw", "/api/v1/namespaces/" + NAMESPACE + "/pods/" + pod + ":8080/proxy/metrics");
    }
}
