package dev.continuo.worker.mysql;

import dev.continuo.protocol.GapReason;
import dev.continuo.protocol.Problem;
import dev.continuo.protocol.TableName;
import dev.continuo.worker.capture.Changes;
import dev.continuo.worker.source.Gaps;
import dev.continuo.worker.source.Words;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;

/** Turns what the binlog does not show into comparisons and gaps. Each {@code how} is the rest of a sentence. */
record Losses(Set<TableName> active, Changes changes) {
    boolean awaitsLoad(TableName table) {
        return changes.awaitsLoad(table);
    }

    /** Rows may have changed with no event. */
    void rewritten(TableName table) throws InterruptedException {
        changes.doubt(table);
    }

    void lost(TableName table, String how) throws InterruptedException {
        gap(List.of(table), Words.changed(table, how));
    }

    void unreadable(Transaction in, Collection<TableName> tables, String how) throws InterruptedException {
        unreadable(
                "in " + in.gtid,
                tables.stream().filter(active::contains).filter(in.missed::add).toList(),
                how);
    }

    /** For a write whose tables the log does not name. */
    void anywhere(Transaction in, String how) throws InterruptedException {
        in.opaque = true;
        unreadable(in, active, how);
    }

    void unreadable(String where, List<TableName> tables, String how) throws InterruptedException {
        if (!tables.isEmpty()) {
            String message = "A change to " + Words.several(tables) + " " + where + " " + how + ".";
            gap(tables, Problem.gap(GapReason.ChangeUnreadable, message));
        }
    }

    /** A table that is still to be loaded has missed nothing, as long as that load begins later. */
    private void gap(List<TableName> tables, Problem cause) throws InterruptedException {
        List<TableName> loaded = new ArrayList<>();
        for (TableName table : tables.stream().filter(active::contains).toList()) {
            if (awaitsLoad(table)) {
                rewritten(table);
            } else {
                loaded.add(table);
            }
        }
        if (!loaded.isEmpty()) {
            changes.flush();
            changes.missed(loaded, cause, Gaps.Consent.Policy);
        }
    }
}
