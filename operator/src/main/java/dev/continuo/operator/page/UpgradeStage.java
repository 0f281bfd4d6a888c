package dev.continuo.operator.page;

import dev.continuo.api.CdcUpgrade;
import dev.continuo.operator.status.Conditions;
import io.fabric8.kubernetes.api.model.Condition;
import java.util.Set;

/** The steps of an upgrade, as a person follows them. */
enum UpgradeStage {
    PREFLIGHT("Preflight"),
    DRAIN("Fence and drain"),
    UPGRADE("Upgrade the database"),
    RESUME("Check and resume"),
    COMPLETE("Complete");

    private static final Set<String> RESUMING = Set.of("Comparing", "CopyDiffers", "Resuming", "Repairing");

    final String title;

    UpgradeStage(String title) {
        this.title = title;
    }

    static UpgradeStage of(CdcUpgrade upgrade) {
        if (Standing.is(upgrade, "Complete", "True")) {
            return COMPLETE;
        }
        if (Standing.is(upgrade, "Drained", "True")) {
            return RESUMING.contains(Standing.of(upgrade).reason()) ? RESUME : UPGRADE;
        }
        String drain =
                Conditions.find(upgrade, "Drained").map(Condition::getReason).orElse("NotStarted");
        return drain.equals("NotStarted") ? PREFLIGHT : DRAIN;
    }
}
