package dev.continuo.worker.postgres.sink;

import dev.continuo.worker.event.RejectedException;
import dev.continuo.worker.event.TableSchema;
import dev.continuo.worker.sql.TypeName;
import java.sql.SQLException;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/** Tells a row's fault from the server's, and describes it without the server's message, which may quote the row. */
final class Refusals {
    /** The classes of SQLSTATE that concern the connection, the transaction, the catalog or resources. */
    private static final Set<String> NOT_THE_ROW =
            Set.of("08", "25", "28", "3D", "3F", "40", "42", "53", "55", "57", "58");

    /** Some types' input functions answer bad text as a syntax error or an unknown name. */
    private static final Set<String> FROM_INPUT = Set.of("42601", "42602", "42704", "42883");

    private static final Map<String, String> MEANINGS = Map.of(
            "22001", "the value is too long",
            "22003", "the number is out of range",
            "22008", "the date or time is out of range",
            "22P02", "the text is not valid for the type",
            "22P05", "the database's encoding lacks a character",
            "23502", "the column is NOT NULL",
            "23503", "it breaks a foreign key",
            "23505", "it breaks a unique index",
            "23514", "it breaks a check",
            "P0001", "a trigger raised an error");

    private Refusals() {}

    /** Answers null where the row is not at fault. */
    static @Nullable ServerErrorMessage of(SQLException failure) {
        SQLException first = Objects.requireNonNullElse(failure.getNextException(), failure);
        ServerErrorMessage error = first instanceof PSQLException own ? own.getServerErrorMessage() : null;
        String state = error == null ? null : error.getSQLState();
        return state != null && (FROM_INPUT.contains(state) || !NOT_THE_ROW.contains(state.substring(0, 2)))
                ? error
                : null;
    }

    static RejectedException describe(ServerErrorMessage error, TableSchema schema, TargetTable table) {
        String state = String.valueOf(error.getSQLState());
        return new RejectedException(
                column(error, schema, table),
                MEANINGS.getOrDefault(state, "PostgreSQL refused it") + " (SQLSTATE " + state
                        + (error.getConstraint() == null ? "" : ", constraint " + error.getConstraint())
                        + "; the destination's log has the details)");
    }

    private static @Nullable String column(ServerErrorMessage error, TableSchema schema, TargetTable table) {
        OptionalInt staged = Stages.columnIn(Objects.requireNonNullElse(error.getWhere(), ""));
        if (staged.isPresent() && staged.getAsInt() < schema.columns().size()) {
            return schema.columns().get(staged.getAsInt()).name();
        }
        if (error.getColumn() != null || error.getDatatype() == null || error.getSchema() == null) {
            return error.getColumn();
        }
        TableSchema.UserType domain = new TableSchema.UserType(error.getSchema(), error.getDatatype(), null, null);
        return table.columns().stream()
                .filter(column -> TypeName.tryParse(column.type())
                        .filter(type -> type.names(domain))
                        .isPresent())
                .map(TargetTable.Column::name)
                .reduce((one, other) -> one + " or " + other)
                .orElse(null);
    }
}
