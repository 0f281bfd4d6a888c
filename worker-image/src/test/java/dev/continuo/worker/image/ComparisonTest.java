package dev.continuo.worker.image;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.continuo.protocol.Json;
import dev.continuo.protocol.ResourceId;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ComparisonTest {
    private static final RowDigest DIGEST = new RowDigest(1, false);

    private static long digest(String row) {
        return DIGEST.of(("{\"before\":{\"after\":1},\"after\":" + row + ",\"op\":\"u\"}").getBytes(UTF_8));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        {"a":1,"b":"x"}    | {"n":null,"a":1,"m":null,"b":"x","o":null} | true
        {"a":1,"b":"null"} | {"a":1,"b":null}                           | false
        {"a":1,"b":null}   | {"a":null,"b":1}                           | false
        {"a":1,"b":""}     | {"a":1}                                    | false
        {"a":"1"}          | {"a":1}                                    | false
        """)
    void aNullCountsAsNoColumnAndAsNothingElse(String one, String other, boolean same) {
        assertThat(digest(one) == digest(other)).isEqualTo(same);
    }

    @Test
    void everyCharacterOfAValueCountsWhereverItsEscapesLie() {
        Random random = new Random(1);
        Map<Long, String> seen = new HashMap<>();
        for (int i = 0; i < 20_000; i++) {
            String text = random.ints(random.nextInt(40), 0, 8)
                    .mapToObj(n -> "\"\\}é#]!a".substring(n, n + 1))
                    .collect(Collectors.joining());
            long found = digest("{\"v\":" + Json.text(text) + ",\"w\":1}");
            assertThat(found % 2).as("the digest of a row").isNotZero();
            assertThat(seen.computeIfAbsent(found, unused -> text)).isEqualTo(text);
        }
    }

    @Test
    void aLedgerLargerThanItsMemoryGivesEachKeysLastEntryInOrder() throws IOException {
        int keys = 400_000;
        try (Ledger ledger =
                new Ledger(new Scratch(new ResourceId("test", UUID.randomUUID().toString())))) {
            for (int round = 2; round >= 0; round--) {
                for (int id = 0; id < keys; id++) {
                    ledger.add(
                            ("{\"id\":" + id + "}").getBytes(UTF_8),
                            255L + round,
                            round == 2 && id % 2 == 0 ? RowDigest.GONE : round + 1);
                }
            }
            ledger.sort();
            int live = 0;
            byte[] previous = {};
            for (Ledger.Entry entry = ledger.nextLive(); entry != null; entry = ledger.nextLive()) {
                assertThat(Arrays.compareUnsigned(previous, entry.key())).isNegative();
                assertThat(entry.digest()).isEqualTo(3);
                previous = entry.key();
                live++;
            }
            assertThat(live).isEqualTo(keys / 2);
            assertThatThrownBy(() -> ledger.add(new byte[32_751], 0, 1)).hasMessageContaining("at most 32750");
        }
    }
}
