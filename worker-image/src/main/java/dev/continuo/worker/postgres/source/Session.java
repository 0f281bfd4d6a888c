package dev.continuo.worker.postgres.source;

import static java.util.Objects.requireNonNull;

import dev.continuo.protocol.SourceConfig;
import dev.continuo.protocol.WorkerStatus.State;
import dev.continuo.worker.runtime.Attempt;
import dev.continuo.worker.runtime.Health;
import dev.continuo.worker.source.Comparisons;
import dev.continuo.worker.source.Monitor;

/** One attempt of a PostgreSQL source: finish a hand-over, guard, preflight, load for the first time, then stream. */
final class Session {
    private final Context context;
    private final SourceConfig source;
    private final Checkpoint checkpoint;
    private final Health health;
    private final Attempt attempt;
    private final Provisioner provisioner;

    Session(Context context) {
        this.context = context;
        source = context.source();
        checkpoint = context.checkpoint();
        health = context.health();
        attempt = context.connections().attempt();
        provisioner = new Provisioner(context);
    }

    void cleanUp() throws Exception {
        provisioner.cleanUp();
        context.progress().retention(null, null);
        health.enter(State.CleanedUp);
    }

    /** Moves no data, and keeps the guard. */
    void pause(boolean atLimit) throws Exception {
        context.pending();
        if (checkpoint.position() == null) {
            health.enter(atLimit ? State.LimitReached : State.Suspended);
            return;
        }

        Continuity continuity = new Continuity(context, provisioner, true);
        Monitor monitor = new Monitor(context, new SlotProbe(context, continuity));
        continuity.establish();
        monitor.enter(atLimit ? Monitor.Phase.LIMIT_REACHED : Monitor.Phase.SUSPENDED);
        monitor.run();
    }

    void capture(Reader reader) throws Exception {
        Upgrader upgrader = new Upgrader(context, provisioner);
        upgrader.beforeStreaming(reader);

        Continuity continuity = new Continuity(context, provisioner, false);
        SlotProbe probe = new SlotProbe(context, continuity);
        Monitor monitor = new Monitor(context, probe);
        attempt.fork("monitor", monitor::run);
        continuity.establish();
        provisioner.publish(continuity.aside());
        Outlet outlet = Outlet.open(
                context,
                provisioner.tables(continuity.aside()),
                requireNonNull(checkpoint.lineage()).database());
        continuity.watchColumns(outlet);
        context.progress().warnings(Warnings.of(provisioner.observeCatalog(), outlet, reader));
        context.startCounting(checkpoint.handover() != null);
        Adopter.leaveSign(outlet);
        new Loads(outlet, provisioner, continuity, reader, monitor).run();

        Slot.release(context.control(), source.postgres().slot());
        Comparisons comparisons =
                new Comparisons(context, new SlotTables(outlet, reader, continuity), continuity.remedies());
        monitor.troubleFrom(comparisons::trouble);
        monitor.enter(Monitor.Phase.STREAMING);
        attempt.fork("hand-over", () -> upgrader.whileStreaming(continuity));
        reader.stream(new Changes(outlet, () -> {
            // The guard's connection is older than the reader's. While it lives, both are to one server. And a slot
            // that was swapped between the two shows now, before the position moves past the hole.
            probe.requireSlot(context.control());
            attempt.fork("comparisons", comparisons::run);
        }));
    }
}
