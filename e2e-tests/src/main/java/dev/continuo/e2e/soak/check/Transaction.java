package dev.continuo.e2e.soak.check;

import java.util.List;

/**
 * What a writer asked the database to commit. One that failed before its commit is not recorded.
 *
 * @param id rises with time, and is also written to a table that is not captured
 * @param logBefore the end of the database's log at some time before the commit
 * @param logAfter the same after the commit, or {@link Long#MAX_VALUE} where the server no longer answered
 * @param acknowledged false where the commit got no answer
 */
public record Transaction(
        long id, long beganMillis, long logBefore, long logAfter, boolean acknowledged, List<Change> changes) {

    /** @param version what the row was given, which no other write has; or {@link #DELETED} or {@link #TRUNCATED} */
    public record Change(Key key, long version) {
        /** That of the rows which the tables start with. */
        public static final long FIRST = 0;

        public static final long DELETED = -1;
        public static final long TRUNCATED = -2;

        public boolean isDelete() {
            return version == DELETED || version == TRUNCATED;
        }
    }
}
