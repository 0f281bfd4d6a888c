package dev.continuo.worker.postgres.source;

import com.fasterxml.jackson.databind.JsonNode;
import dev.continuo.protocol.Json;
import dev.continuo.protocol.TableName;
import dev.continuo.worker.postgres.Sql;
import dev.continuo.worker.runtime.ProblemException;
import dev.continuo.worker.source.Resend;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * A user's SQL condition on a table's rows. It runs as the capture role in a read-only transaction, and must be one
 * expression: any more could end that transaction, or select a masked column in another's place.
 */
record Filter(String text) {

    private static final long LARGE_BYTES = 64 << 20;
    private static final Pattern QUOTED = Pattern.compile("'[^']*+'|\"[^\"]*+\"");
    // With any of these, only the server's own lexer can tell where a quote ends.
    private static final Pattern SUBTLE = Pattern.compile("[\\\\$]|--|/\\*");
    private static final Pattern PASSING_FAULT = Pattern.compile("(08|40|53|55P|57|58).*|42501");

    /** The line break ends a comment. */
    String sql() {
        return "(" + text + "\n)";
    }

    boolean mayHoldTwoStatements() {
        return text.contains(";")
                && (SUBTLE.matcher(text).find()
                        || QUOTED.matcher(text).replaceAll("").contains(";"));
    }

    /**
     * Has the server plan it. Answers with a warning if the plan scans a large table.
     *
     * @param mayQuote whether the server's words can be shown. Planning can evaluate functions, and so quote a value.
     */
    Optional<String> check(Connection connection, CapturedTable table, boolean mayQuote) throws SQLException {
        if (mayHoldTwoStatements() || text.contains("\0")) {
            throw Resend.invalidFilter(
                    table.name(), "must be one SQL condition. Write a semicolon in a string as chr(59).");
        }
        Sql.execute(
                connection,
                "BEGIN READ ONLY; SET LOCAL row_security = off; SET LOCAL lock_timeout = '10s'; SET LOCAL max_parallel_workers_per_gather = 0");
        long scanned = 0;
        try {
            JsonNode plan = explain(connection, table, sql());
            // Text that closes the brackets around it cannot do so for both kinds.
            explain(connection, table, "ARRAY[" + text + "\n] IS NULL");
            for (JsonNode node : nodes(plan.path(0).path("Plan"))) {
                if (node.path("Node Type").asText().equals("Seq Scan")) {
                    scanned += Sql.row(
                            connection,
                            "SELECT coalesce(sum(pg_relation_size(c.oid)), 0) FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace WHERE n.nspname = ? AND c.relname = ?",
                            row -> row.getLong(1),
                            node.path("Schema").asText(),
                            node.path("Relation Name").asText());
                }
            }
        } catch (SQLException e) {
            if (isPassing(e)) {
                throw e;
            }
            boolean aboutTheText = Set.of("42601", "42703", "42883", "42804").contains(String.valueOf(e.getSQLState()));
            throw mayQuote || aboutTheText
                    ? Resend.invalidFilter(
                            table.name(),
                            "is not one valid condition. PostgreSQL said: "
                                    + String.valueOf(e.getMessage())
                                            .lines()
                                            .findFirst()
                                            .orElse(""))
                    : failed(table.name(), e);
        }
        Sql.execute(connection, "ROLLBACK");
        return scanned < LARGE_BYTES
                ? Optional.empty()
                : Optional.of("The filter of " + table.name() + " scans " + (scanned >> 20)
                        + " MiB, as no index serves it. Delete the CdcSnapshot to cancel that.");
    }

    /** Whether the failure is none of the filter's, so that another try may get past it. */
    static boolean isPassing(SQLException failure) {
        return PASSING_FAULT.matcher(String.valueOf(failure.getSQLState())).matches();
    }

    /** It has only the code, because the server's words can quote a row. */
    static ProblemException failed(TableName table, SQLException failure) {
        return Resend.invalidFilter(
                table,
                "25006".equals(failure.getSQLState())
                        ? "tried to write, and it may only read."
                        : "failed with SQLSTATE " + failure.getSQLState() + ". Run it yourself to see why.");
    }

    private static JsonNode explain(Connection connection, CapturedTable table, String condition) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            ResultSet plan = statement.executeQuery(
                    "EXPLAIN (FORMAT JSON, VERBOSE) SELECT * FROM " + table.sql() + " WHERE " + condition);
            plan.next();
            return Json.read(plan.getString(1), JsonNode.class);
        }
    }

    private static List<JsonNode> nodes(JsonNode plan) {
        List<JsonNode> all = new ArrayList<>(List.of(plan));
        plan.path("Plans").forEach(child -> all.addAll(nodes(child)));
        return all;
    }
}
