package dev.continuo.e2e.bench;

import dev.continuo.e2e.process.Wait;

/** One product's way from a source table through one topic. */
interface Route {
    Topic topic();

    /** Makes the slot while the table is empty, so that what is written next is a backlog. */
    void subscribe();

    /** Takes a snapshot first, unless it has subscribed. */
    void startSource(Launch launch);

    /** Reads the topic from its start, and gives the consumer group's name. */
    String startSink(Launch launch, Warehouse destination);

    /** Starts the source once the sink is ready, so that the source gains no lead before the clock starts. */
    default void startBoth(Launch launch, Warehouse destination) {
        String group = startSink(launch, destination);
        Wait.until(
                "the sink to join " + group,
                Wait.DEADLINE,
                () -> {
                    launch.requireNoFailure();
                    return topic().isAssignedIn(group);
                },
                launch::logs);
        startSource(launch);
    }
}
