package dev.continuo.worker.sink;

/**
 * When a partition was last known to lack no delete.
 *
 * @param atMillis all that could be read at this time has been applied, or the load began at this time
 * @param retentionMillis how long the topic kept tombstones then
 * @param expired a guard has found that deletes, or records that Kafka lost, may be missing; only a mend or a new load ends that
 */
public record CatchUp(long atMillis, long retentionMillis, boolean expired) {}
