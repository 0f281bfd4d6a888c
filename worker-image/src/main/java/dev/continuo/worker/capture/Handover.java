package dev.continuo.worker.capture;

import dev.continuo.protocol.Outcome.Phase;
import dev.continuo.protocol.Requests;
import org.jspecify.annotations.Nullable;

/**
 * The checkpoint's entry for a CdcUpgrade that has begun, and the decision that takes it on. Each step is saved before its
 * work is done, and its work can be done again.
 *
 * @param deadlineMillis when draining is given up, by the worker's clock
 * @param server the one that is drained
 * @param ending the phase of its outcome, once the fence is lifted
 */
record Handover(
        int version,
        String name,
        boolean fenced,
        Step step,
        long deadlineMillis,
        Database.Server server,
        Phase ending) {
    static final String KEY = "handover";

    enum Step {
        Draining,
        Drained,
        /** The new server is accepted, and is yet to be shown equal. */
        Resuming,
        Lifting,
        Over
    }

    /** The server that answers, beside the one that was drained. */
    enum Found {
        Same,
        Upgraded,
        Another
    }

    /** @param hasLog two servers can share an ID, and one that lacks the drained log is another all the same */
    Found recognise(Database.Server now, boolean hasLog) {
        if (!hasLog || !now.id().equals(server.id())) {
            return Found.Another;
        }
        return now.version().equals(server.version()) ? Found.Same : Found.Upgraded;
    }

    /** The next step of one that is draining or drained. */
    Handover next(Requests.@Nullable Upgrade request, Found found, long nowMillis) {
        if (request != null && request.abort()) {
            return ending(Phase.Aborted);
        }
        if (step == Step.Draining) {
            return nowMillis > deadlineMillis ? ending(Phase.Failed) : this;
        }
        return step == Step.Drained && (found == Found.Upgraded || (request != null && request.resume()))
                ? at(Step.Resuming)
                : this;
    }

    /** After a failover or a patch meanwhile, that is not the server on which it began. */
    Handover drainedOn(Database.Server now) {
        return new Handover(version, name, fenced, Step.Drained, deadlineMillis, now, ending);
    }

    Handover at(Step next) {
        return new Handover(version, name, fenced, next, deadlineMillis, server, ending);
    }

    Handover ending(Phase how) {
        return new Handover(version, name, fenced, Step.Lifting, deadlineMillis, server, how);
    }
}
