package dev.continuo.worker.copy;

import dev.continuo.protocol.Problem;
import dev.continuo.protocol.SourceConfig;
import dev.continuo.protocol.TableName;
import dev.continuo.worker.event.EventWriter;
import dev.continuo.worker.event.TableSchema;
import dev.continuo.worker.runtime.Attempt;
import dev.continuo.worker.runtime.ProblemException;
import dev.continuo.worker.source.Delivery;
import dev.continuo.worker.source.Publisher;
import dev.continuo.worker.source.SnapshotMeter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The database of a one-off copy, during one attempt. */
public interface Original {
    interface Driver {
        /** Connects and chooses the tables. Its threads and connections belong to the attempt. */
        Original choose(Attempt attempt, Publisher publisher) throws Exception;

        /** As {@link Job#explain}. */
        @Nullable
        Problem explain(Throwable failure);
    }

    interface Rows {
        /** Hands over an event for every row. A second call gives the same rows. */
        void read(SnapshotMeter meter, Delivery delivery) throws Exception;
    }

    /** A table, or a query's result. */
    record Part(EventWriter writer, EventWriter.Stamp stamp, long estimate, Rows rows) {
        TableSchema schema() {
            return writer.schema();
        }
    }

    List<SourceConfig.Table> tables();

    /** What is left out, and why. */
    List<String> warnings();

    /** Every table, at one moment. */
    List<Part> open() throws Exception;

    /** @param warnings what was left out, and why */
    static void requireCount(int tables, List<String> warnings) {
        if (tables == 0 || tables > SourceConfig.MOST_TABLES) {
            throw new ProblemException(Problem.blocked(
                    tables == 0 ? "TableMissing" : "TooManyTables",
                    "A copy takes from 1 to " + SourceConfig.MOST_TABLES + " tables, and spec.tables selects " + tables
                            + " that can be copied. "
                            + warnings.stream().findFirst().orElse("")));
        }
    }

    static ProblemException keyNotUnique(TableName table, List<String> key) {
        return new ProblemException(Problem.blocked(
                "KeyUnusable",
                "The key (" + String.join(", ", key) + ") of " + table
                        + " is null in a row, or the same in two. Choose another key, or none."));
    }
}
