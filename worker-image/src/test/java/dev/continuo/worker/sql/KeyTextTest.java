package dev.continuo.worker.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.continuo.protocol.TableName;
import dev.continuo.worker.event.Encoding;
import dev.continuo.worker.event.TableSchema;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KeyTextTest {
    @ParameterizedTest(name = "{0} {1}")
    @CsvSource(delimiter = '|', textBlock = """
            Integer      | -7                       | -7
            Integer      | seven                    | "seven"
            Integer      |                          | null
            Float        | NaN                      | "NaN"
            Boolean      | f                        | false
            Text         | a"b                      | "a\\"b"
            Binary       | \\x00ff                  | "AP8="
            TimestampUtc | 2024-02-01 01:02:03.4+00 | "2024-02-01T01:02:03.4Z"
            """)
    void writesAKeyAsEventsHaveIt(Encoding encoding, String text, String json) {
        TableSchema shape = new TableSchema(
                1,
                TableName.parse("t"),
                "t",
                List.of(new TableSchema.Column("k", "text", encoding)),
                List.of("k"),
                List.of());
        assertThat(KeyText.of(shape, Collections.singletonList(text))).isEqualTo("{\"k\":" + json + "}");
    }
}
