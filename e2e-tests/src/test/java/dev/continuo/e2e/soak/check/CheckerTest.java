package dev.continuo.e2e.soak.check;

import static org.assertj.core.api.Assertions.assertThat;

import dev.continuo.e2e.process.Tools;
import dev.continuo.e2e.soak.check.Violation.Kind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongUnaryOperator;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CheckerTest {
    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            each change once and in order       | r0 w1 w2 wd w3 s1 s2 sd s3
            a commit in doubt that happened     | w1? s1
            a commit in doubt that did not      | w1?! wd?! w2 s2
            the present row, sent again         | w1 s1 r1
            a truncate before the first load    | wt w1 s1
            a repaired gap                      | w1 s1 from drop w2 wd w3 gap r3 to w4 s4
            a delete that a repair brings       | w1 s1 from drop wd gap rd to
            a delete of a row from a gap        | w1 s1 from drop wd w2 gap to wd sd
            a repair that takes a key back      | w1 s1 w2! s2 from restore gap r1 to w3 s3
            that row, sent again afterwards     | w1 s1 w2! s2 from restore gap r1 to r1 r1
            a repair that removes an undone row | w1! s1 from restore gap rd to
            a repair that revives a row         | w1 s1 wd! sd from restore gap r1 to wd sd
            a lower place after a restore       | w1! w2! s1 s2 from restore w3 gap r3 to
            an undone commit that nobody saw    | w1 s1 w2! restore w3 s3
            """)
    void accepts(String what, String story) {
        assertThat(Checker.check(Story.of(story))).as(what).isEmpty();
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            a lost update                        | w1 w2 w3 s1 s3                                | Lost
            a lost last update                   | w1 w2 s1                                      | Lost
            a lost delete                        | w1 wd w2 s1 s2                                | Lost
            a lost last delete                   | w1 wd s1                                      | Lost
            a lost truncate                      | r0 wt w1 s1                                   | Lost
            a lost commit that was in doubt      | w1? w2 s2                                     | Lost
            a loss that a comparison covers up   | w1 r1                                         | Lost
            the same for a delete                | w1 s1 wd rd                                   | Lost
            a loss just before a gap             | w1 w2 s1 from drop w3 gap r3 to               | Lost
            a loss just after a gap              | w1 s1 from drop w2 gap r2 to w3 w4 s4         | Lost
            a loss before a restore's gap        | w1 w2! s2 from restore gap r1 to              | Lost
            a loss in a gap that was withdrawn   | w1 s1 from drop w2 gap w3 s3                  | Lost
            a repeated update                    | w1 w2 s1 s2 s2                                | Repeated
            a repeated delete                    | w1 wd s1 sd sd                                | Repeated
            a repeat within a gap                | w1 s1 from drop w2 gap s2 s2 to               | Repeated
            two updates swapped                  | w1 w2 s2 s1                                   | Reordered
            a delete and an insert swapped       | w1 wd w2 s1 s2 sd                             | Lost Invented
            an old row behind a newer one        | w1 w2 s1 s2 r1                                | Reordered
            the same in a gap that undid nothing | w1 w2 s1 s2 from drop gap r1 to               | Reordered
            a restored row behind a newer one    | w1 w2! s1 s2 from restore gap r1 to w3 s3 r1  | Reordered
            a restored row behind a delete       | w1 w2! s1 s2 from restore gap r1 to wd sd r1  | Reordered
            a deleted row that comes back        | w1 wd s1 sd r1                                | Reordered
            a row that nobody wrote              | w1 s1 s2                                      | Invented
            a delete that nobody wrote           | w1 s1 rd                                      | Invented
            a restore that no gap follows        | w1! s1 restore w2 s2                          | Diverged
            a gap without a fault                | w1 s1 from gap to                             | FalseGap
            a gap after a kill                   | w1 s1 from kill gap to                        | FalseGap
            a gap before its fault               | w1 s1 from gap to drop                        | FalseGap
            a second gap after flow had resumed  | from drop gap to w1 s1 from gap to            | FalseGap
            a commit that the database forgot    | w1!                                           | Inconclusive
            """)
    void finds(String what, String story, String kinds) {
        assertThat(Checker.check(Story.of(story)))
                .as(what)
                .map(found -> found.kind().name())
                .containsExactlyInAnyOrder(kinds.split(" ", -1));
    }

    @Test
    void aSinksGapNeedsItsOwnKindOfFault() {
        History dropped = Story.of("drop");
        List<History.SinkGap> gap = List.of(new History.SinkGap("TopicTruncated", Long.MAX_VALUE));
        assertThat(Checker.check(new History(List.of(), Set.of(), List.of(), List.of(), gap, dropped.faults())))
                .map(Violation::kind)
                .containsExactly(Kind.FalseGap);
    }

    @Test
    void aCopyMustHaveTheSameRowsAndNoOthers() {
        Row large = new Row(Map.of("body", "x".repeat(100) + "a"));
        Row other = new Row(Map.of("body", "x".repeat(100) + "b"));
        Map<Key, Row> source = Map.of(new Key("t", 1), large, new Key("t", 2), large, new Key("t", 3), large);
        Map<Key, Row> copy = Map.of(new Key("t", 1), large, new Key("t", 2), other, new Key("t", 4), large);
        assertThat(Checker.compare(source, "the copy", copy))
                .map(found -> found.detail().substring(0, 3))
                .containsExactly("t/2", "t/3", "t/4");
    }

    @Test
    void positionsRiseAlongEitherLog() {
        assertThat(Gap.offsetOf("1/A0")).isEqualTo(0x1_0000_00A0L);
        assertThat(Gap.offsetOf(
                        "3e11fa47-71ca-11e1-9e33-c80aa9429562:1-5:7,\n00000000-1111-2222-3333-444444444444:1-2"))
                .isEqualTo(8);
    }

    @Test
    void aLeakIsGrowthAndAWarmUpIsNot() {
        assertThat(Growth.check(threads(minute -> Math.min(10 + minute, 25)))).isEmpty();
        assertThat(Growth.check(threads(minute -> 10 + minute / 5)))
                .singleElement()
                .matches(found -> found.detail().contains("threads"));
    }

    private static List<Growth.Sample> threads(LongUnaryOperator byMinute) {
        return LongStream.range(0, 60)
                .mapToObj(minute ->
                        new Growth.Sample(minute * 60_000, "source", 1, 0, byMinute.applyAsLong(minute), 0, 0))
                .toList();
    }

    @Test
    void theCheckerUsesNoCodeOfTheProduct() throws IOException {
        try (Stream<Path> files =
                Files.list(Tools.CHECKOUT.resolve("e2e-tests/src/main/java/dev/continuo/e2e/soak/check"))) {
            for (Path file : files.toList()) {
                assertThat(Files.readString(file)).doesNotContainPattern("dev\\.continuo\\.(?!e2e\\.soak\\.check)");
            }
        }
    }
}
