package dev.continuo.worker.capture;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.continuo.protocol.TableName;
import dev.continuo.worker.event.EventWriter.Stamp;
import dev.continuo.worker.runtime.Attempt;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Transactions are numbered. The read with the number n sees those below 10n, and leaves 10n open. */
class LogStartsTest {
    private static final TableName LOG = new TableName("shop", "log");

    private final LogStarts starts = new LogStarts(Set.of(LOG));
    private final List<Long> sent = new ArrayList<>();
    private final List<Long> closed = new ArrayList<>();
    private long reads;

    @Test
    void onlyWhatFollowsTheReadIsSent() throws Exception {
        stream(1);
        open(() -> stream(9, 11));
        stream(12);
        assertThat(sent).containsExactly(11L, 12L);
        assertThat(reads).isEqualTo(1);
        assertThat(starts.covers(new TableName("shop", "other"), "1", new Stamp(1, 1, 0)))
                .isFalse();
    }

    @Test
    void aChangeOnNoKnownSideHasTheTableOpenedAgain() throws Exception {
        open(() -> stream(reads == 1 ? new long[] {10, 11} : new long[] {19, 21}));
        assertThat(sent).containsExactly(21L);
        assertThat(closed).containsExactly(1L);
    }

    @Test
    void afterTheLastTryItIsSent() throws Exception {
        open(() -> stream(10 * reads));
        stream(10 * reads);
        assertThat(reads).isEqualTo(LogStarts.MOST_TRIES);
        assertThat(sent).containsExactly(10 * reads);
    }

    @Test
    void onceAChangeIsSentNoLaterOneIsLeftOut() throws Exception {
        assertThatThrownBy(() -> open(() -> {
                    stream(11);
                    throw new InterruptedException();
                }))
                .isInstanceOf(InterruptedException.class);
        open(() -> stream(12, 20));
        assertThat(sent).containsExactly(11L, 12L, 20L);
    }

    private void open(Attempt.Task meanwhile) throws Exception {
        starts.open(
                LOG,
                attempt -> {
                    long read = ++reads;
                    attempt.onClose(() -> closed.add(read));
                    return new Read(10 * read);
                },
                meanwhile,
                new Attempt());
    }

    private void stream(long... transactions) {
        for (long transaction : transactions) {
            if (!starts.covers(LOG, Long.toString(transaction), new Stamp(transaction, transaction, 0))) {
                sent.add(transaction);
            }
        }
    }

    private record Read(long at) implements Database.Rows {
        @Override
        public Moment moment() {
            return (transaction, stamp) ->
                    stamp.lsn() == at ? Moment.Side.Unknown : stamp.lsn() < at ? Moment.Side.Before : Moment.Side.After;
        }

        @Override
        public long estimate() {
            return 0;
        }

        @Override
        public Form form() {
            return Samples.FORM;
        }

        @Override
        public Stamp stamp() {
            return new Stamp(Stamp.SNAPSHOT, at, 0);
        }

        @Override
        public void read(Visitor visitor) {}
    }
}
