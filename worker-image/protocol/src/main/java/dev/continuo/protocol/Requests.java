package dev.continuo.protocol;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The one-off resources that name this worker and have not finished, oldest first. A worker takes up a change to them
 * while it runs. It runs each name once, and from then on answers with the stored {@link Outcome}.
 */
public record Requests(
        List<Upgrade> upgrades, List<Repair> repairs, List<Verification> verifications, List<Resend> resends) {

    public static final Requests NONE = new Requests(List.of(), List.of(), List.of());

    public Requests {
        resends = requireNonNullElse(resends, List.of());
    }

    public Requests(List<Upgrade> upgrades, List<Repair> repairs, List<Verification> verifications) {
        this(upgrades, repairs, verifications, List.of());
    }

    public enum Fence {
        Triggers,
        None
    }

    /** @param abort the resource is being deleted. Its absence does not say so: it may not have been applied yet. */
    public record Upgrade(
            String name, Fence fence, long drainTimeoutSeconds, boolean resume, boolean preflightOnly, boolean abort) {}

    /** @param tables empty for all */
    public record Repair(String name, List<TableName> tables) {}

    /**
     * Sends rows again, whether or not the topic has them. It is cancelled by leaving the requests.
     *
     * @param tables empty for all
     */
    public record Resend(String name, List<Rows> tables) {}

    /** @param filter an SQL condition on the table's columns; absent for every row */
    public record Rows(TableName table, @Nullable String filter) {}

    /** A source compares its tables with their topics, and a sink its topics with their targets. */
    public record Verification(String name, boolean mend, int sampleKeys) {}

    /** Oldest first. */
    public List<String> names(Outcome.Kind kind) {
        Stream<String> names = switch (kind) {
            case Upgrade -> upgrades.stream().map(Upgrade::name);
            case Repair -> repairs.stream().map(Repair::name);
            case Resend -> resends.stream().map(Resend::name);
            case Verification -> verifications.stream().map(Verification::name);
        };
        return names.toList();
    }

    public boolean lacks(Outcome.Kind kind, String name) {
        return !names(kind).contains(name);
    }
}
