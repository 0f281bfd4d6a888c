package dev.continuo.operator.metrics;

import static java.util.Objects.requireNonNullElse;

import dev.continuo.api.Conditioned;
import dev.continuo.operator.status.Conditions;
import io.fabric8.kubernetes.api.model.Condition;
import io.fabric8.kubernetes.api.model.ConditionBuilder;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.CustomResource;
import io.javaoperatorsdk.operator.api.monitoring.AggregatedMetrics;
import io.javaoperatorsdk.operator.api.monitoring.Metrics;
import io.javaoperatorsdk.operator.monitoring.micrometer.MicrometerMetricsV2;
import io.javaoperatorsdk.operator.processing.Controller;
import io.javaoperatorsdk.operator.processing.event.source.controller.ControllerEventSource;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.system.UptimeMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;

/**
 * The SDK's metrics, and every resource's conditions. Those are read from the watches' caches at each scrape, so a deleted
 * resource leaves no series, and a replica that is not the leader shows the same ones: a change of leader ends no alert.
 */
public final class OperatorMetrics {
    private static final Condition NO_STATUS = new ConditionBuilder()
            .withType(Conditions.READY)
            .withStatus("Unknown")
            .withReason("NoStatus")
            .build();

    private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private final List<ControllerEventSource<?>> watches = new CopyOnWriteArrayList<>();
    private final MultiGauge conditions = MultiGauge.builder("continuo.resource.condition")
            .description("1 for each condition of each resource, with its present status and reason")
            .register(registry);

    public OperatorMetrics() {
        new JvmMemoryMetrics().bindTo(registry);
        new UptimeMetrics().bindTo(registry);
    }

    /** For the SDK's configuration. */
    public Metrics listener() {
        Metrics watchFinder = new Metrics() {
            @Override
            public void controllerRegistered(Controller<? extends HasMetadata> controller) {
                watches.add(controller.getEventSourceManager().getControllerEventSource());
            }
        };
        // Only the first gets to time a reconcile.
        return new AggregatedMetrics(
                List.of(MicrometerMetricsV2.newBuilder(registry).build(), watchFinder));
    }

    public synchronized String scrape() {
        conditions.register(watches.stream()
                .filter(ControllerEventSource::isRunning)
                .<HasMetadata>flatMap(ControllerEventSource::list)
                .flatMap(OperatorMetrics::rows)
                .toList());
        return registry.scrape();
    }

    private static Stream<MultiGauge.Row<?>> rows(HasMetadata resource) {
        Tags subject = Tags.of("kind", resource.getKind())
                .and("namespace", resource.getMetadata().getNamespace())
                .and("name", resource.getMetadata().getName());
        return conditionsOf(resource).stream()
                .map(condition -> MultiGauge.Row.of(
                        subject.and("condition", condition.getType())
                                .and("status", condition.getStatus())
                                .and("reason", requireNonNullElse(condition.getReason(), "")),
                        1));
    }

    /** A resource that was never reconciled has to show too. */
    private static List<Condition> conditionsOf(HasMetadata resource) {
        List<Condition> found =
                resource instanceof CustomResource<?, ?> custom && custom.getStatus() instanceof Conditioned status
                        ? status.conditions()
                        : null;
        return found == null || found.isEmpty() ? List.of(NO_STATUS) : found;
    }
}
