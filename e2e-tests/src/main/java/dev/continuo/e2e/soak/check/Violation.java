package dev.continuo.e2e.soak.check;

/** Something that must not happen. */
public record Violation(Kind kind, String detail) {
    public enum Kind {
        /** A committed change is not on its topic, and lies within no repaired gap. */
        Lost,
        Repeated,
        /** An event follows a newer one of its key. */
        Reordered,
        /** An event has no write behind it, or other values than were written. */
        Invented,
        /** The topic has a change that the database has lost, and no gap says so. */
        Diverged,
        /** No fault explains a gap. */
        FalseGap,
        /** A copy of a table differs from it after healing. */
        Differs,
        /** Flow did not resume. */
        Stuck,
        /** A worker ended by itself. */
        Died,
        /** A worker's use of something kept rising. */
        Grew,
        /** The campaign could not do its part, so it proves nothing. */
        Inconclusive
    }

    @Override
    public String toString() {
        return kind + ": " + detail;
    }
}
