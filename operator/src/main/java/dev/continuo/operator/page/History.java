package dev.continuo.operator.page;

import dev.continuo.api.CdcSink;
import dev.continuo.api.CdcSource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The last hour of each source's and sink's lag and rate, in memory. */
final class History {
    static final Duration KEPT = Duration.ofHours(1);

    private static final Duration CLOSEST = Duration.ofSeconds(5);

    /** Longer than a status waits before it shows new figures, so that figures which stay the same mean rest. */
    private static final Duration FARTHEST = Duration.ofSeconds(20);

    /** A figure is null while the workers do not report it. */
    record Point(
            Instant at,
            @Nullable Long lagSeconds,
            @Nullable Long count,
            @Nullable Double perSecond) {}

    private final Map<String, Deque<Point>> byUid = new HashMap<>();

    /** Call it more often than statuses change: a rate is right only between the moments at which its count moved. */
    synchronized void sample(Collection<? extends HasMetadata> resources, Instant now) {
        byUid.keySet().retainAll(resources.stream().map(History::uid).collect(Collectors.toSet()));
        for (HasMetadata resource : resources) {
            if (resource instanceof CdcSource source && source.getStatus() != null) {
                add(
                        source,
                        now,
                        source.getStatus().lagSeconds(),
                        source.getStatus().eventsSent());
            } else if (resource instanceof CdcSink sink && sink.getStatus() != null) {
                add(sink, now, sink.getStatus().lagSeconds(), sink.getStatus().rowsWritten());
            }
        }
    }

    synchronized List<Point> of(HasMetadata resource) {
        return List.copyOf(byUid.getOrDefault(uid(resource), new ArrayDeque<>()));
    }

    private void add(HasMetadata resource, Instant now, @Nullable Long lagSeconds, @Nullable Long count) {
        Deque<Point> points = byUid.computeIfAbsent(uid(resource), unused -> new ArrayDeque<>());
        Point last = points.peekLast();
        if (last != null) {
            boolean same = Objects.equals(last.count(), count) && Objects.equals(last.lagSeconds(), lagSeconds);
            if (now.isBefore(last.at().plus(same ? FARTHEST : CLOSEST))) {
                return;
            }
        }
        points.addLast(new Point(now, lagSeconds, count, last == null ? null : rate(last, now, count)));
        while (points.getFirst().at().isBefore(now.minus(KEPT))) {
            points.removeFirst();
        }
    }

    // A source counts anew when its worker starts.
    private static @Nullable Double rate(Point last, Instant now, @Nullable Long count) {
        Long before = last.count();
        return count == null || before == null || count < before
                ? null
                : (count - before) * 1000.0 / Duration.between(last.at(), now).toMillis();
    }

    private static String uid(HasMetadata resource) {
        return resource.getMetadata().getUid();
    }
}
