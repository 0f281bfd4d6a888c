package dev.continuo.operator.spec;

import io.fabric8.kubernetes.api.model.Quantity;

/** Reads a spec's sizes, such as {@code 48Mi}. */
public final class Sizes {
    private Sizes() {}

    public static long bytes(String size) {
        return new Quantity(size).getNumericalAmount().longValueExact();
    }
}
