package dev.continuo.worker.redis.sink;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.continuo.protocol.Digest;
import dev.continuo.protocol.Outcome;
import dev.continuo.protocol.RedisSink;
import dev.continuo.protocol.TableName;
import dev.continuo.worker.event.Encoding;
import dev.continuo.worker.event.RejectedException;
import dev.continuo.worker.event.TableSchema;
import dev.continuo.worker.sink.Change;
import dev.continuo.worker.sink.Row;
import dev.continuo.worker.sink.SchemaHistory;
import dev.continuo.worker.sink.Topic;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ValuesTest {
    private static final TableSchema.Column ID = new TableSchema.Column("id", "text", Encoding.Text);
    private static final TableSchema SHAPE =
            new TableSchema(1, TableName.parse("t"), "t", List.of(ID), List.of("id"), List.of());

    @ParameterizedTest
    @CsvSource(textBlock = """
            Integer,      9007199254740992,            9007199254740992
            Text,         19.9000000000000000000000,   19.9
            Float,        1e-7,                        0.0000001
            Float,        -Infinity,                   -Infinity
            Date,         1970-01-02,                  86400000
            Date,         infinity,                    Infinity
            Timestamp,    1969-12-31T23:59:59.9995,    -0.5
            TimestampUtc, 2026-01-02T03:04:05.6Z,      1767323045600
            """)
    void scores(Encoding encoding, String text, double expected) {
        assertThat(Scores.parse(Scores.text(Scores.of(text, new TableSchema.Column("s", "", encoding)))))
                .isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            Integer, 9007199254740993
            Text,    0.12345678901234567890123
            Text,    1e999
            Text,    1e-999
            Text,    1d
            Float,   NaN
            Boolean, true
            Date,    2024-00-10
            """)
    void noScoreIsRounded(Encoding encoding, String text) {
        assertThrows(RejectedException.class, () -> Scores.of(text, new TableSchema.Column("s", "", encoding)));
    }

    @Test
    void escapesAreUndoneOrRefused() {
        assertThat(text("\"\\u00e9\\/\\ud83d\\ude00\\t\\\\\"")).isEqualTo("é/😀\t\\");
        for (String bad : List.of("\"\\ud83d\"", "\"\\ude00\\ud83d\"", "\"\\u12\"", "\"\\uzzzz\"", "\"\\x\"")) {
            assertThrows(RejectedException.class, () -> text(bad));
        }
    }

    @Test
    void aKeyThatMayHaveOutlivedItsTtlIsNotMissing() {
        Wanted wanted = Wanted.read(new Wanted(Wanted.State.Present, "a", 100, List.of()).bytes());
        assertThat(wanted.against(null, 100)).isNull();
        assertThat(wanted.against(null, 99)).isEqualTo(Outcome.Difference.Missing);
        assertThat(wanted.against("b", 100)).isEqualTo(Outcome.Difference.Changed);
    }

    /** Another digest would make every sink load its tables again after an upgrade. */
    @Test
    void theFormOfATableStaysTheSame() {
        Target target = new Target(
                new Topic("t", "id", 1),
                SHAPE.table(),
                new RedisSink.Table(RedisSink.Type.Hash, null),
                new SchemaHistory(List.of(SHAPE)),
                false,
                false);
        assertThat(target.form())
                .isEqualTo(Digest.of(
                        "[\"Hash\",[{\"kind\":\"Text\",\"text\":\"public.t:\"},{\"kind\":\"Key\",\"text\":\"\"}],"
                                + "[{\"kind\":\"Key\",\"text\":\"\"}],\"\",[],false]"));
    }

    private static String text(String json) {
        Row row = new Row(SHAPE);
        row.read(new Change(
                new TopicPartition("t", 0),
                0,
                SHAPE,
                ByteBuffer.wrap(("{\"id\":" + json + "}").getBytes(UTF_8)),
                null));
        return new String(JsonText.of(row, 0, "id"), UTF_8);
    }
}
