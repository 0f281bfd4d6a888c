package dev.continuo.protocol;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How far one of the {@link Requests} has come.
 *
 * @param reason a stable code in CamelCase
 * @param message what is happening, and what the user should do next
 * @param tables what a repair or a verification has found so far. For a resend, {@code rowsRead} and {@code mended} are its progress.
 * @param finishedAt ISO 8601, once the phase is final
 * @param warnings a filter that scans a large table, or what a comparison could not check
 */
public record Outcome(
        Kind kind,
        String name,
        Phase phase,
        String reason,
        String message,
        List<String> requiredSql,
        List<Table> tables,
        @Nullable String finishedAt,
        List<String> warnings) {

    /** The reason of a verification's half that was left out. */
    public static final String NOT_COMPARED = "NotCompared";

    public Outcome {
        warnings = requireNonNullElse(warnings, List.of());
    }

    public enum Kind {
        Upgrade,
        Repair,
        Resend,
        Verification
    }

    public enum Phase {
        Running,
        /** Needs a person, and goes on once the cause is gone. */
        Blocked,
        /** An upgrade's preflight has passed, and it was asked to go no further. */
        Checked,
        /** Everything is on the topics and the slot is gone: the database may be upgraded. */
        Drained,
        Complete,
        /** It gave up, and left nothing behind. */
        Failed,
        /** An upgrade holds nothing any more, so its resource can go. Its name may be used again. */
        Aborted;

        public boolean isFinal() {
            return this == Complete || this == Failed || this == Aborted;
        }
    }

    /**
     * The differences of a copy, which is a topic or a target table, from its original.
     *
     * @param rowsRead rows of the original
     * @param missing rows that the copy lacks
     * @param extra rows that only the copy has
     * @param mended events that a source sent, without tombstones, or rows that a sink wrote or deleted
     */
    public record Table(
            TableName name, long rowsRead, long missing, long extra, long changed, long mended, List<Sample> samples) {
        public long differences() {
            return missing + extra + changed;
        }
    }

    /** @param key as in the events, cut to {@link #LONGEST_KEY} characters */
    public record Sample(Difference difference, String key) {
        public static final int LONGEST_KEY = 200;

        public static Sample of(Difference difference, String key) {
            return new Sample(difference, key.length() > LONGEST_KEY ? key.substring(0, LONGEST_KEY) + "…" : key);
        }
    }

    public enum Difference {
        Missing,
        Extra,
        Changed
    }

    public static Outcome of(Kind kind, String name, Phase phase, String reason, String message) {
        return new Outcome(
                kind,
                name,
                phase,
                reason,
                message,
                List.of(),
                List.of(),
                phase.isFinal() ? Timestamps.now() : null,
                List.of());
    }

    /** The end of a repair or a verification. */
    public static Outcome compared(Kind kind, String name, List<Table> tables) {
        long differences = tables.stream().mapToLong(Table::differences).sum();
        long mended = tables.stream().mapToLong(Table::mended).sum();
        String reason = differences == 0 ? "Equal" : mended > 0 ? "Mended" : "DifferencesFound";
        String message =
                differences == 0 ? "No row differs." : differences + " rows differed, and " + mended + " were mended.";
        return of(kind, name, Phase.Complete, reason, message).withTables(tables);
    }

    public static Outcome held(Kind kind, String name, Problem problem) {
        Phase phase = problem.kind() == Problem.Kind.Transient ? Phase.Running : Phase.Blocked;
        return of(kind, name, phase, problem.reason(), problem.message()).withSql(problem.requiredSql());
    }

    public Outcome withSql(List<String> sql) {
        return new Outcome(kind, name, phase, reason, message, sql, tables, finishedAt, warnings);
    }

    public Outcome withTables(List<Table> found) {
        return new Outcome(kind, name, phase, reason, message, requiredSql, List.copyOf(found), finishedAt, warnings);
    }

    /** For a finished comparison that could not look for every kind of difference. */
    public Outcome checkedBut(List<String> unchecked) {
        if (unchecked.isEmpty()) {
            return this;
        }
        String more = unchecked.size() == 1 ? "" : " Other tables were not fully checked either.";
        return new Outcome(
                kind,
                name,
                phase,
                reason.equals("Equal") ? "PartlyChecked" : reason,
                message + " " + unchecked.get(0) + more,
                requiredSql,
                tables,
                finishedAt,
                unchecked);
    }

    public Outcome withWarnings(List<String> found) {
        return new Outcome(kind, name, phase, reason, message, requiredSql, tables, finishedAt, List.copyOf(found));
    }
}
