package dev.continuo.protocol;

/** A resource's namespace and name. All lasting names come from these, so a rebuilt cluster finds its state again. */
public record ResourceId(String namespace, String name) {
    private static final int MAX_SLOT_LENGTH = 63;

    /** {@code <namespace>.<name>}: the default topic prefix. */
    public String qualified() {
        return namespace + "." + name;
    }

    public String checkpointTopic() {
        return qualified() + ".continuo-checkpoint";
    }

    public String transactionalId() {
        return qualified() + ".continuo-source";
    }

    public String sinkGroup() {
        return qualified() + ".continuo-sink";
    }

    /** Of a sink whose destination cannot hold its positions. */
    public String positionsTopic() {
        return qualified() + ".continuo-positions";
    }

    /** Slot names allow no hyphen, so the digest keeps {@code a-b/c} and {@code a/b-c} apart. */
    public String defaultSlot() {
        String readable = ("continuo_" + namespace + "_" + name).replaceAll("[^a-z0-9_]", "_");
        String suffix = "_" + Digest.of(qualified()).substring(0, 8);
        return readable.substring(0, Math.min(readable.length(), MAX_SLOT_LENGTH - suffix.length())) + suffix;
    }

    @Override
    public String toString() {
        return namespace + "/" + name;
    }
}
