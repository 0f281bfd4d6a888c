package dev.continuo.e2e.cluster;

import dev.continuo.e2e.process.Command;
import dev.continuo.e2e.process.Wait;
import dev.continuo.e2e.sandbox.Sandbox;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;

/** The operator's replicas. */
final class OperatorPods {
    static final String NAMESPACE = "continuo-system";

    private static final String SELECTOR = "--selector=app.kubernetes.io/name=continuo-operator";

    private OperatorPods() {}

    static List<String> all() {
        return List.of(kubectl("get", "pods", SELECTOR, "-o", "jsonpath={.items[*].metadata.name}")
                .split(" "));
    }

    /** Waits until the lease is held by a pod that exists. */
    static String leader() {
        AtomicReference<String> holder = new AtomicReference<>("");
        Wait.until("a leader", () -> {
            holder.set(kubectl(
                    "get", "lease/continuo-operator", "--ignore-not-found", "-o", "jsonpath={.spec.holderIdentity}"));
            return !holder.get().isEmpty() && all().contains(holder.get());
        });
        return holder.get();
    }

    static void awaitReady() {
        kubectl("rollout", "status", "deployment/continuo-operator", "--timeout=4m");
    }

    /** It does not wait for the next one. */
    static void deleteLeader() {
        delete(leader());
    }

    /** As when its node dies: it cannot give up the lease, and does not come back. */
    static void kill(String pod) {
        Sandbox.killContainer(kubectl("get", "pod", pod, "-o", "jsonpath={.status.containerStatuses[0].containerID}"));
        delete(pod);
    }

    static String logs() {
        return kubectl("logs", SELECTOR, "--ignore-errors", "--tail=-1");
    }

    static String metrics(String pod) {
        return kubectl("get", "--raw", "/api/v1/namespaces/" + NAMESPACE + "/pods/" + pod + ":8080/proxy/metrics");
    }

    static String kubectl(String... arguments) {
        List<String> command = new ArrayList<>(List.of("kubectl", "--namespace", NAMESPACE));
        command.addAll(List.of(arguments));
        return Command.run(command);
    }

    private static void delete(String pod) {
        kubectl("delete", "pod", pod, "--grace-period=0", "--force");
    }
}
