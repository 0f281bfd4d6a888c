package dev.continuo.e2e.soak;

import java.util.EnumSet;
import java.util.Set;

/** The database and the reader that a campaign runs on. */
enum Source {
    Native,
    Debezium,
    MySql;

    Set<Fault> faults() {
        return EnumSet.complementOf(
                this == MySql
                        ? EnumSet.of(
                                Fault.RestartDatabase,
                                Fault.DropSlot,
                                Fault.RecreateSlot,
                                Fault.InvalidateSlot,
                                Fault.RestoreBackup,
                                Fault.UpgradeFenced,
                                Fault.UpgradeUnfenced)
                        : EnumSet.of(Fault.PurgeLog));
    }
}
