package dev.continuo.e2e.soak.peer;

/** Something that captures the table {@code t} to a topic. */
interface Contender extends AutoCloseable {
    String topic();

    String slot();

    void start();

    /** In good order, so that it has stored its position. */
    void stop();

    /** Whether its status shows a failure or a gap. */
    boolean saysSo();

    /** Whether it has stopped until a person acts. */
    boolean isHalted();

    /** What a person does then. Answers the number of commands. */
    int mend(Incident incident);

    @Override
    void close();
}
