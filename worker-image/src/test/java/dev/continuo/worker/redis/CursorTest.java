package dev.continuo.worker.redis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.continuo.protocol.TableName;
import dev.continuo.worker.capture.Position;
import dev.continuo.worker.source.StoredCheckpoint;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CursorTest {
    private static final Entry SENT = entry(5);
    private static final Cursor CURSOR = new Cursor(SENT.id(), 5, SENT.digest(), EntryId.ZERO, "a", 0);

    /** Five entries were sent. {@code present} lists the IDs in the stream, where 5x has other fields than 5 had. */
    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            nothing new                              | a | 5 | 5 | 0 | 1 2 3 4 5 | false |          | true
            entries are due                          | a | 7 | 7 | 0 | 4 5 6 7   | true  |          | true
            all that was sent is trimmed             | a | 7 | 7 | 0 | 6 7       | false |          | true
            it is trimmed empty                      | a | 5 | 5 | 0 | ''        | false |          | true
            what was sent is deleted                 | b | 6 | 6 | 5 | 4 6       | true  |          | true
            XTRIM ACKED took the last that was sent  | a | 6 | 6 | 0 | 1 6       | true  |          | true
            a replica has everything                 | b | 6 | 6 | 0 | 4 5 6     | false |          | true
            one that is due is trimmed               | a | 7 | 7 | 0 | 7         | false | REMOVED  | true
            all that are due are trimmed             | a | 7 | 7 | 0 | ''        | false | REMOVED  | true
            one that is due is deleted               | a | 7 | 7 | 6 | 5 7       | false | REMOVED  | true
            one is gone with no trace but the count  | a | 7 | 7 | 0 | 5 7       | true  | REMOVED  | true
            a replica lacks the last                 | b | 4 | 4 | 0 | 3 4       | false | DIVERGED | false
            and has got another since                | b | 5 | 6 | 0 | 3 4 6     | false | DIVERGED | false
            and has given its ID to another          | b | 5 | 5 | 0 | 4 5x      | false | DIVERGED | false
            and has trimmed what it shared           | b | 6 | 7 | 0 | 6 7       | false | DIVERGED | false
            """)
    void judges(
            String name,
            String run,
            long added,
            long last,
            long deleted,
            String present,
            boolean toEnd,
            Cursor.Loss loss,
            boolean survives) {
        Look look = look(run, true, added, last, deleted, present, toEnd);
        assertThat(CURSOR.loss(look)).isEqualTo(Optional.ofNullable(loss));
        assertThat(CURSOR.survives(look)).isEqualTo(survives);
    }

    @Test
    void withoutItsGroupOnlyTheLastEntryShowsThatItIsTheSameStream() {
        Look same = look("a", false, 6, 6, 0, "5 6", false);
        assertThat(CURSOR.loss(same)).contains(Cursor.Loss.GROUP_GONE);
        assertThat(CURSOR.survives(same)).isTrue();
        assertThat(CURSOR.survives(look("a", false, 6, 9, 0, "9", false))).isFalse();
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            only what was sent is trimmed       | 7 | 7  | 0 | 6 7     |
            one that is due is trimmed          | 7 | 7  | 0 | 7       | REMOVED
            one that is due is deleted          | 7 | 7  | 6 | 5 7     | REMOVED
            it is made again, and whole         | 2 | 9  | 0 | 8 9     |
            it is made again, and trimmed       | 3 | 10 | 0 | 9 10    | UNACCOUNTED
            it is restored, with its old trim   | 4 | 4  | 0 | ''      |
            it is restored, and written to      | 5 | 9  | 0 | 4 9     |
            and one of those is deleted         | 4 | 9  | 8 | 2 9     | UNACCOUNTED
            """)
    void aLostGroupHidesNoLostEntries(
            String name, long added, long last, long deleted, String present, Cursor.Loss removal) {
        assertThat(CURSOR.removal(look("b", false, added, last, deleted, present, false)))
                .isEqualTo(Optional.ofNullable(removal));
    }

    @Test
    void aHoleFromBeforeTheStartIsNoLoss() {
        Look look = look("a", true, 4, 4, 3, "2 4", true);
        assertThat(Cursor.at(EntryId.ZERO, look, 2, 0).loss(look("a", true, 4, 4, 3, "2 4", false)))
                .isEmpty();
    }

    @Test
    void idsAreUnsigned() {
        EntryId highest = EntryId.parse("18446744073709551615-18446744073709551615");
        assertThat(highest.isAfter(EntryId.parse("18446744073709551615-1"))).isTrue();
        assertThat(highest.isAfter(SENT.id())).isTrue();
        assertThat(highest).hasToString("18446744073709551615-18446744073709551615");
    }

    @Test
    void theStoredPositionIsRead() throws IOException {
        Position position = StoredCheckpoint.version1OfCapture().entry("position", Position.class);
        TableName stream = new TableName("streams", "a.b");
        assertThat(Place.database(position)).isEqualTo(3);
        assertThat(Place.tables(position)).containsExactlyInAnyOrder(stream, new TableName("keys", "users"));
        Cursor cursor = Cursor.parse(Place.of(position, stream));
        assertThat(cursor)
                .isEqualTo(new Cursor(new EntryId(1700, 2), 41, "0123456789abcdef", new EntryId(9, 0), "f00d", 1));
        assertThat(cursor).hasToString(Place.of(position, stream));
        assertThat(Place.passes("one", 7)).accepts(position);
        assertThat(Place.passes("one", 8)).rejects(position);
        assertThat(Place.passes("another", 1)).rejects(position);
    }

    private static Look look(
            String run, boolean grouped, long added, long last, long deleted, String present, boolean toEnd) {
        List<Entry> entries = Stream.of(present.split(" ", -1))
                .filter(id -> !id.isEmpty())
                .map(id -> id.equals("5x") ? new Entry(SENT.id(), "{\"other\":\"\"}") : entry(Long.parseLong(id)))
                .toList();
        return new Look(
                run,
                grouped,
                entries.size(),
                added,
                new EntryId(last, 0),
                new EntryId(deleted, 0),
                entries.isEmpty() ? null : entries.get(0),
                entries.stream()
                        .filter(entry -> entry.id().equals(SENT.id()))
                        .findFirst()
                        .orElse(null),
                toEnd
                        ? entries.stream()
                                .filter(entry -> entry.id().isAfter(SENT.id()))
                                .toList()
                        : List.of(),
                toEnd);
    }

    private static Entry entry(long id) {
        return new Entry(new EntryId(id, 0), "{}");
    }
}
