package dev.continuo.e2e.soak.check;

import java.util.List;
import java.util.Set;

/**
 * All that a campaign recorded.
 *
 * @param transactions in order of their IDs, which for any one key is the order of their commits
 * @param kept the IDs of those that the database has at the end. That settles each commit which got no answer, and shows
 *     which ones a restore or a promotion undid.
 * @param events as a consumer got them while the campaign ran, so in order for each partition
 */
public record History(
        List<Transaction> transactions,
        Set<Long> kept,
        List<Event> events,
        List<Gap> gaps,
        List<SinkGap> sinkGaps,
        List<Injection> faults) {

    /** A time at which a sink began to report a gap. */
    public record SinkGap(String reason, long seenMillis) {}
}
