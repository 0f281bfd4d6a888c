package dev.continuo.e2e.soak.peer;

import dev.continuo.e2e.postgres.PostgresServer;
import java.util.List;

/** What happens to the database while the contenders are stopped. They had read everything. */
enum Incident {
    LostSlot("The slot is dropped"),
    Failover("A standby that lags is promoted, without the slot"),
    Restore("A copy of the disk is restored, slot and all"),
    Upgrade("`pg_upgrade` from 17 to 18, with the slot dropped first and made again before writes return"),
    Move("Dump and restore to a new server, with a slot made before writes return");

    final String words;

    Incident(String words) {
        this.words = words;
    }

    /** Before writes return, so that they miss no change. */
    boolean makesNewSlots() {
        return this == Upgrade || this == Move;
    }

    /** Takes the copy, if any, that will replace the server. What is written after this is not in it. */
    PostgresServer prepare(PostgresServer server) {
        return switch (this) {
            case Failover -> {
                PostgresServer standby = server.startStandby();
                standby.stop();
                yield standby;
            }
            case Restore -> {
                server.stop();
                PostgresServer copy = server.coldCopy();
                server.start();
                yield copy;
            }
            case Move -> PostgresServer.start(server.version());
            case LostSlot, Upgrade -> server;
        };
    }

    /** Answers the server that now runs at the old one's address. */
    PostgresServer strike(PostgresServer server, PostgresServer prepared, String database, List<String> slots) {
        if (this == LostSlot || this == Upgrade) {
            server.admin().await("SELECT NOT bool_or(active) FROM pg_replication_slots");
            slots.forEach(slot -> server.database(database).string("SELECT pg_drop_replication_slot(?)", slot));
        }
        PostgresServer next = switch (this) {
            case LostSlot -> server;
            case Upgrade -> server.upgradeTo(PostgresServer.DEFAULT_VERSION).start();
            case Failover, Restore -> replace(server, prepared);
            case Move -> {
                server.dumpInto(prepared, database);
                prepared.stop();
                yield replace(server, prepared);
            }
        };
        if (this == Failover) {
            next.promote();
        } else if (makesNewSlots()) {
            slots.forEach(slot ->
                    next.database(database).string("SELECT pg_create_logical_replication_slot(?, 'pgoutput')", slot));
        }
        return next;
    }

    private static PostgresServer replace(PostgresServer server, PostgresServer other) {
        server.close();
        return other.onPort(server.port()).start();
    }
}
