package dev.continuo.e2e.soak.check;

import java.util.Set;

/**
 * A fault that happened.
 *
 * @param mayCause the reasons of the gaps that it explains
 * @param rewinds whether the database may have lost commits in it, and so reuses places in its log
 * @param during what the source was doing at its start
 * @param proof what showed that it took effect
 */
public record Injection(
        String kind,
        Set<String> mayCause,
        boolean rewinds,
        long startMillis,
        long endMillis,
        String during,
        String proof) {}
