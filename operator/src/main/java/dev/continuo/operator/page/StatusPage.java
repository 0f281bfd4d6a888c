package dev.continuo.operator.page;

import dev.continuo.api.CdcSink;
import dev.continuo.api.CdcSnapshot;
import dev.continuo.api.CdcSource;
import dev.continuo.api.CdcUpgrade;
import dev.continuo.api.CdcVerification;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;

/** The read-only status page. It has watches of its own, since a port-forward may pick a replica that does not lead. */
public final class StatusPage {
    private static final int PORT = 8081;
    private static final List<Class<? extends HasMetadata>> KINDS =
            List.of(CdcSource.class, CdcSink.class, CdcUpgrade.class, CdcSnapshot.class, CdcVerification.class);

    private final List<SharedIndexInformer<? extends HasMetadata>> watches = new ArrayList<>();
    private final History history = new History();

    private StatusPage() {}

    /** @param namespaces empty for all */
    public static void start(KubernetesClient client, Set<String> namespaces) throws IOException {
        StatusPage page = new StatusPage();
        for (Class<? extends HasMetadata> kind : KINDS) {
            if (namespaces.isEmpty()) {
                page.watch(client.resources(kind).inAnyNamespace().runnableInformer(0));
            }
            namespaces.forEach(
                    name -> page.watch(client.resources(kind).inNamespace(name).runnableInformer(0)));
        }
        var unused = Executors.newSingleThreadScheduledExecutor()
                .scheduleWithFixedDelay(
                        () -> page.history.sample(page.resources(), Instant.now()), 1, 1, TimeUnit.SECONDS);
        PageServer.start(
                PORT, wanted -> wanted.render(page.resources(), page.isCurrent(), page.history, Instant.now()));
    }

    private void watch(SharedIndexInformer<? extends HasMetadata> informer) {
        // Otherwise it gives up for good where its first list is refused.
        informer.exceptionHandler((started, failure) -> true);
        watches.add(informer);
        var unused = informer.start();
    }

    private List<HasMetadata> resources() {
        return watches.stream()
                .<HasMetadata>flatMap(watch -> watch.getStore().list().stream())
                .toList();
    }

    private boolean isCurrent() {
        return watches.stream().allMatch(watch -> watch.hasSynced() && watch.isWatching());
    }
}
