package dev.continuo.e2e.soak;

import dev.continuo.e2e.postgres.Database;
import dev.continuo.e2e.postgres.PostgresServer;
import dev.continuo.e2e.process.Relay;
import dev.continuo.e2e.process.Scratch;
import dev.continuo.e2e.process.Wait;
import dev.continuo.e2e.worker.Pipeline;
import dev.continuo.protocol.Credentials;
import dev.continuo.protocol.PostgresConnection;
import dev.continuo.protocol.Requests;
import dev.continuo.protocol.SourceConfig;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** PostgreSQL, and what can befall it. */
final class PostgresOrigin implements Origin {
    /** The first that can sync a slot to a standby. */
    private static final int FIRST_VERSION = 17;

    private static final String SLOT = " FROM pg_replication_slots WHERE slot_name = ?";

    private final Database owner;
    private final Credentials credentials;
    private final String slot;
    private final Relay relay;
    private final SourceConfig.Reader reader;
    private volatile PostgresServer primary = PostgresServer.start(FIRST_VERSION);

    PostgresOrigin(SourceConfig.Reader reader, String slot, Relay relay) {
        this.owner = primary.createDatabase(Table.SCHEMA, "REPLICATION");
        this.credentials = Scratch.credentials(owner.user(), owner.password());
        this.slot = slot;
        this.relay = relay;
        this.reader = reader;
        relay.leadTo(primary.address());
    }

    @Override
    public void configure(Pipeline pipeline) {
        pipeline.reader(reader)
                .sourceConnection(new PostgresConnection(List.of(relay.address()), owner.name(), credentials));
    }

    @Override
    public Map<String, Object> spec(String secret) {
        return Map.of(
                "postgres",
                Map.of(
                        "hosts",
                        List.of(relay.address()),
                        "database",
                        owner.name(),
                        "credentialsSecret",
                        secret,
                        "reader",
                        reader));
    }

    @Override
    public Credentials credentials() {
        return credentials;
    }

    @Override
    public Connection connect() throws SQLException {
        return admin().connect();
    }

    @Override
    public Connection connectAsOwner() throws SQLException {
        return owner.connect();
    }

    @Override
    public String positionQuery() {
        return "SELECT pg_current_wal_insert_lsn()";
    }

    @Override
    public String largeText() {
        return "text";
    }

    @Override
    public String suffer(Fault fault, Duration hold, OnCall onCall) throws Exception {
        return switch (fault) {
            case CrashDatabase -> interrupt(primary::crash, hold);
            case RestartDatabase -> interrupt(primary::stop, hold);
            case RotatePassword -> Passwords.rotateInPostgres(credentials, hold, admin());
            case DropSlot -> dropSlot();
            case RecreateSlot -> recreateSlot(hold);
            case InvalidateSlot -> invalidateSlot();
            case PromoteSynced -> promoteSynced();
            case PromoteLagging -> promoteLagging(hold);
            case RestoreBackup -> restore(primary.baseBackup(), hold);
            case RestoreDisk -> restore(copyDisk(), hold);
            case UpgradeFenced -> upgrade(Requests.Fence.Triggers, hold, onCall);
            case UpgradeUnfenced -> upgrade(Requests.Fence.None, hold, onCall);
            default -> throw new IllegalArgumentException(fault + " is no fault of PostgreSQL");
        };
    }

    @Override
    public void close() {
        primary.close();
    }

    private Database admin() {
        return owner.on(primary).asSuperuser();
    }

    private String interrupt(Runnable end, Duration hold) throws InterruptedException {
        end.run();
        int code = primary.process().awaitExit();
        Thread.sleep(hold.toMillis());
        primary.start();
        return "it ended with code " + code;
    }

    private String dropSlot() {
        admin().await("SELECT count(*) = 1" + SLOT, slot);
        // The worker can take the slot again between the two steps.
        admin().execute("""
                DO $$BEGIN LOOP BEGIN
                    PERFORM pg_terminate_backend(active_pid, 5000) FROM pg_replication_slots WHERE slot_name = '%1$s';
                    PERFORM pg_drop_replication_slot('%1$s');
                    RETURN;
                EXCEPTION WHEN object_in_use OR undefined_object THEN PERFORM pg_sleep(0.05);
                END; END LOOP; END$$""".formatted(slot));
        return "dropped at " + admin().string(positionQuery());
    }

    /** While the worker is cut off, so that it finds a slot of the right name which lacks some commits. */
    private String recreateSlot(Duration hold) throws InterruptedException {
        admin().await("SELECT count(*) = 1" + SLOT + " AND confirmed_flush_lsn IS NOT NULL", slot);
        relay.cut();
        try {
            dropSlot();
            long written = admin().number("SELECT max(version) FROM " + Table.items.qualified());
            Thread.sleep(hold.toMillis());
            admin().await("SELECT max(version) > ? FROM " + Table.items.qualified(), written);
            return "made again at "
                    + admin().string("SELECT lsn FROM pg_create_logical_replication_slot(?, 'pgoutput')", slot);
        } finally {
            relay.mend();
        }
    }

    private String invalidateSlot() {
        set("max_slot_wal_keep_size = 0");
        Wait.until("the slot to be invalidated", () -> {
            admin().execute("SELECT pg_switch_wal()", "CHECKPOINT");
            return admin().number("SELECT count(*)" + SLOT + " AND wal_status = 'lost'", slot) == 1;
        });
        set("max_slot_wal_keep_size = -1");
        return "its wal_status was lost";
    }

    private String promoteSynced() {
        admin().execute("SELECT pg_create_physical_replication_slot('standby', true)");
        PostgresServer standby = primary.startStandby(
                "sync_replication_slots=on", "hot_standby_feedback=on", "primary_slot_name=standby");
        set("synchronized_standby_slots = 'standby'");
        set("synchronous_standby_names = 'walreceiver'");
        admin().await("SELECT count(*) = 1 FROM pg_stat_replication WHERE sync_state = 'sync'");
        Wait.until("the slot to be synced", () -> {
            admin().execute("SELECT pg_log_standby_snapshot()");
            return standby.admin()
                            .number(
                                    "SELECT count(*)" + SLOT
                                            + " AND synced AND NOT temporary AND invalidation_reason IS NULL",
                                    slot)
                    == 1;
        });
        standby.admin()
                .await("SELECT pg_last_wal_replay_lsn() >= ?::pg_lsn", admin().string("SELECT pg_current_wal_lsn()"));
        primary.crash();
        standby.promote();
        return replaceBy(standby);
    }

    private String promoteLagging(Duration hold) throws InterruptedException {
        PostgresServer standby = primary.startStandby("sync_replication_slots=off", "primary_slot_name=");
        standby.stop();
        Thread.sleep(hold.toMillis());
        primary.crash();
        standby.start().promote();
        return replaceBy(standby);
    }

    private PostgresServer copyDisk() {
        primary.stop();
        PostgresServer copy = primary.coldCopy();
        primary.start();
        return copy;
    }

    private String restore(PostgresServer backup, Duration hold) throws InterruptedException {
        Thread.sleep(hold.toMillis());
        primary.crash();
        return replaceBy(backup.start());
    }

    /** Once there is no later version, it hands over around a restart, as for a minor upgrade. */
    private String upgrade(Requests.Fence fence, Duration hold, OnCall onCall) {
        boolean major = primary.version() < PostgresServer.DEFAULT_VERSION;
        onCall.handOver(fence, !major, () -> {
            Thread.sleep(hold.toMillis());
            if (major) {
                replaceBy(primary.upgradeTo(PostgresServer.DEFAULT_VERSION).start());
            } else {
                primary.restart();
            }
        });
        return (major ? "pg_upgrade to " : "a restart of ") + admin().string("SHOW server_version");
    }

    private String replaceBy(PostgresServer next) {
        PostgresServer old = primary;
        primary = next;
        relay.leadTo(next.address());
        old.close();
        return "the new server is at "
                + admin().string(
                                "SELECT pg_current_wal_lsn() || ' on timeline ' || left(pg_walfile_name(pg_current_wal_lsn()), 8)");
    }

    private void set(String setting) {
        admin().execute("ALTER SYSTEM SET " + setting, "SELECT pg_reload_conf()");
    }
}
