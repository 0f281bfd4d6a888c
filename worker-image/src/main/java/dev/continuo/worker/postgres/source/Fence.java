package dev.continuo.worker.postgres.source;

import dev.continuo.protocol.Digest;
import dev.continuo.protocol.Problem;
import dev.continuo.protocol.SourceConfig;
import dev.continuo.protocol.TableName;
import dev.continuo.worker.postgres.Connector;
import dev.continuo.worker.postgres.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Triggers that reject every write to the captured tables and their partitions. They survive {@code pg_upgrade} and a
 * dump, so the new server starts fenced. All call one function, and emptying that lifts the fence with no table lock.
 */
final class Fence {
    private static final String REJECT =
            "BEGIN RAISE EXCEPTION USING MESSAGE = TG_ARGV[0], ERRCODE = 'read_only_sql_transaction'; END";
    private static final String ALLOW = "BEGIN RETURN NULL; END";
    private static final String LOCK_NOT_AVAILABLE = "55P03";
    private static final String DEADLOCK = "40P01";

    private static final String MEMBERS = """
        WITH RECURSIVE member(oid) AS (
            SELECT to_regclass(name)::oid FROM unnest(?::text[]) name UNION
            SELECT i.inhrelid FROM member m JOIN pg_class p ON p.oid = m.oid AND p.relkind = 'p' JOIN pg_inherits i ON i.inhparent = p.oid)
        SELECT c.oid::regclass::text, c.relkind = 'r', pg_has_role(?::name, c.relowner, 'USAGE'),
            EXISTS (SELECT FROM pg_subscription_rel s WHERE s.srrelid = c.oid),
            ARRAY(SELECT t.oid || '.' || t.xmin FROM pg_trigger t
                WHERE t.tgrelid = c.oid AND t.tgfoid = to_regprocedure(?) AND t.tgenabled = 'A' ORDER BY t.oid)
        FROM member m LEFT JOIN pg_class c ON c.oid = m.oid ORDER BY c.oid
        """;

    /**
     * A table or a partition.
     *
     * @param sql null where the table is missing
     * @param triggers those of the fence that are always enabled
     */
    private record Member(
            @Nullable String sql, boolean holdsRows, boolean owned, boolean subscribed, List<String> triggers) {
        boolean isFenced() {
            return triggers.size() == (holdsRows ? 2 : 1);
        }
    }

    /** Whose drain it is, and its deadline. That is kept in the database, so that it is met while Kafka is away. */
    record Term(String upgrade, long untilMillis) {}

    private final Connector owner;
    private final String name;
    private final String function;

    Fence(SourceConfig.Postgres config, Connector capture) {
        owner = capture.as(config.owner());
        name = "continuo_fence_" + Digest.of(config.slot()).substring(0, 8);
        function = name + ".reject_write";
    }

    /** What would keep the fence from being raised, or from holding. */
    List<Problem> preflight(Connection connection, List<TableName> tables, ServerSettings server) throws SQLException {
        List<Problem> found = new ArrayList<>();
        if (!server.ownerMayCreate()) {
            found.add(Problem.blocked(
                    "PrivilegeMissing",
                    "The role " + server.owner() + " cannot make the fence's schema.",
                    "GRANT CREATE ON DATABASE " + Sql.identifier(server.database()) + " TO "
                            + Sql.identifier(server.owner()) + ";"));
        }
        for (Member member : members(connection, tables)) {
            if (!member.owned()) {
                found.add(Problem.blocked(
                        "PrivilegeMissing",
                        "The role " + server.owner() + " does not own " + member.sql()
                                + ", so it cannot fence it. Set the source's ownerCredentialsSecret."));
            }
            if (member.subscribed()) {
                found.add(Problem.blocked(
                        "TableSubscribed",
                        "A logical subscription writes to " + member.sql()
                                + ", and the fence would break it. Use fence: None."));
            }
        }
        return found;
    }

    /** Null unless the fence is whole. */
    @Nullable
    String revision(Connection connection, List<TableName> tables) throws SQLException {
        List<Member> members = members(connection, tables);
        List<String> rejecting = Sql.rows(
                connection,
                "SELECT xmin FROM pg_proc WHERE oid = to_regprocedure(?) AND prosrc = ?",
                row -> row.getString(1),
                function + "()",
                REJECT);
        return rejecting.isEmpty() || !members.stream().allMatch(Member::isFenced)
                ? null
                : Digest.of(
                        rejecting + "" + members.stream().map(Member::triggers).toList());
    }

    /**
     * Fences the members that are not yet in {@code done}, and adds them. Making a trigger waits out the table's open and
     * prepared writers. Answers with the table whose writers are still at it, if any.
     */
    Optional<String> raise(List<TableName> tables, String message, Term term, Set<String> done) throws SQLException {
        try (Connection connection = open("1s")) {
            Sql.execute(
                    connection,
                    "CREATE SCHEMA IF NOT EXISTS " + name + "; GRANT USAGE ON SCHEMA " + name + " TO PUBLIC; "
                            + define(REJECT) + "; " + note(Sql.literal(term.untilMillis() + " " + term.upgrade())));
            for (Member member : members(connection, tables)) {
                String table = member.sql();
                if (table == null || done.contains(table)) {
                    continue;
                }
                // A write through a parent that is not captured fires no statement trigger here, hence the second.
                String triggers = trigger(name, "BEFORE", " OR TRUNCATE", table, "STATEMENT", message)
                        + (member.holdsRows() ? trigger(name + "_row", "AFTER", "", table, "ROW", message) : "");
                if (!unlessLocked(connection, triggers)) {
                    return Optional.of(table);
                }
                done.add(table);
            }
            return Optional.empty();
        }
    }

    /** The drain has ended, so its deadline no longer counts. */
    void holdForGood() throws SQLException {
        try (Connection connection = open("10s")) {
            if (exists(connection)) {
                Sql.execute(connection, note("NULL"));
            }
        }
    }

    /** Empty unless a drain is under way. */
    Optional<Term> term(Connection connection) throws SQLException {
        return Sql.rows(
                        connection,
                        "SELECT part[2], part[1] FROM regexp_match(obj_description(to_regnamespace(?), 'pg_namespace'), '^(\\d{1,18}) (.+)') part WHERE part IS NOT NULL",
                        row -> new Term(row.getString(1), row.getLong(2)),
                        name)
                .stream()
                .findFirst();
    }

    void lift() throws SQLException {
        try (Connection connection = open("10s")) {
            if (exists(connection)) {
                Sql.execute(connection, define(ALLOW) + "; " + note("NULL"));
            }
        }
    }

    /** Drops what a lifted fence leaves. That locks each table for a moment, so it answers false where one is busy. */
    boolean remove() throws SQLException {
        try (Connection connection = open("100ms")) {
            List<String> drops = Sql.rows(
                    connection,
                    "SELECT format('DROP TRIGGER %I ON %s', tgname, tgrelid::regclass) FROM pg_trigger WHERE tgfoid = to_regprocedure(?)",
                    row -> row.getString(1),
                    function + "()");
            for (String drop : drops) {
                if (!unlessLocked(connection, drop)) {
                    return false;
                }
            }
            return unlessLocked(connection, "DROP SCHEMA IF EXISTS " + name + " CASCADE");
        }
    }

    boolean exists(Connection connection) throws SQLException {
        return Sql.row(connection, "SELECT to_regnamespace(?) IS NOT NULL", row -> row.getBoolean(1), name);
    }

    /** For the user, should the worker be gone. */
    String liftSql() {
        return define(ALLOW) + ";";
    }

    private String note(String literal) {
        return "COMMENT ON SCHEMA " + name + " IS " + literal;
    }

    private String define(String body) {
        return "CREATE OR REPLACE FUNCTION " + function + "() RETURNS trigger LANGUAGE plpgsql AS " + Sql.literal(body);
    }

    private String trigger(String trigger, String when, String more, String table, String level, String message) {
        return "CREATE OR REPLACE TRIGGER " + trigger + " " + when + " INSERT OR UPDATE OR DELETE" + more + " ON "
                + table
                + " FOR EACH " + level + " EXECUTE FUNCTION " + function + "(" + Sql.literal(message) + ");"
                + " ALTER TABLE ONLY " + table + " ENABLE ALWAYS TRIGGER " + trigger + ";";
    }

    private List<Member> members(Connection connection, List<TableName> tables) throws SQLException {
        return Sql.rows(
                connection,
                MEMBERS,
                row -> new Member(
                        row.getString(1),
                        row.getBoolean(2),
                        row.getBoolean(3),
                        row.getBoolean(4),
                        Sql.texts(row.getArray(5))),
                tables.stream().map(Sql::table).toArray(String[]::new),
                owner.credentials().username(),
                function + "()");
    }

    private Connection open(String lockTimeout) throws SQLException {
        Connection connection = owner.open();
        Sql.execute(connection, "SET lock_timeout = " + Sql.literal(lockTimeout));
        return connection;
    }

    private static boolean unlessLocked(Connection connection, String sql) throws SQLException {
        try {
            Sql.execute(connection, sql);
            return true;
        } catch (SQLException e) {
            if (LOCK_NOT_AVAILABLE.equals(e.getSQLState()) || DEADLOCK.equals(e.getSQLState())) {
                return false;
            }
            throw e;
        }
    }
}
