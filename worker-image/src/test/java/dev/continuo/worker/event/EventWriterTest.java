package dev.continuo.worker.event;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.continuo.protocol.Json;
import dev.continuo.protocol.TableName;
import dev.continuo.worker.runtime.ProblemException;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EventWriterTest {
    private static final EventWriter.Origin ORIGIN = new EventWriter.Origin("postgresql", "team-a.shop", "shop");

    private static String key(Encoding encoding, byte[] text) {
        TableSchema schema = new TableSchema(
                1,
                TableName.parse("t"),
                "t",
                List.of(new TableSchema.Column("v", "any", encoding)),
                List.of("v"),
                List.of());
        Row row = new Row(1);
        row.set(0, text, 0, text.length);
        return new String(new EventWriter(schema, ORIGIN).key(row, new JsonBuffer(1 << 20)), UTF_8);
    }

    @Test
    void writesTheStoredFormat() throws IOException {
        JsonNode stored = Json.MAPPER.readTree(getClass().getResourceAsStream("/formats/event-v1.json"));
        EventWriter writer = new EventWriter(Json.MAPPER.treeToValue(stored.get("schema"), TableSchema.class), ORIGIN);
        Row row = new Row(2);
        row.set(0, "7");
        row.set(1, "paid");
        JsonBuffer buffer = new JsonBuffer(1000);

        var record = writer.event(
                EventWriter.Op.UPDATE,
                writer.key(row, buffer),
                null,
                false,
                row,
                new EventWriter.Stamp(771, 0x1000000A0L, 1767225600000L),
                buffer);

        ObjectNode value = Json.read(record.value(), ObjectNode.class);
        assertThat(value.remove("ts_ms").asLong()).isEqualTo(record.timestamp());
        assertThat(value).isEqualTo(stored.get("value"));
        assertThat(Json.read(record.key(), JsonNode.class)).isEqualTo(stored.get("key"));
        assertThat(record.headers().lastHeader("continuo.schema").value())
                .asString(US_ASCII)
                .isEqualTo(stored.get("schemaId").asText());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
                    Boolean      | t                           | true
                    Integer      | -9223372036854775808        | -9223372036854775808
                    Float        | -0                          | -0.0
                    Float        | 1.5e-07                     | 1.5e-07
                    Float        | NaN                         | "NaN"
                    Date         | 0001-01-01 BC               | "0000-01-01"
                    Date         | 12000-01-01                 | "+12000-01-01"
                    Timestamp    | 2024-03-31 02:30:00.000001  | "2024-03-31T02:30:00.000001"
                    TimestampUtc | 0044-03-15 12:00:00+00 BC   | "-0043-03-15T12:00:00Z"
                    Binary       | \\x00ff5c                   | "AP9c"
                    Text         | a"é\\                       | "a\\"é\\\\"
                    """)
    void writesValues(Encoding encoding, String text, String json) {
        assertThat(key(encoding, text.getBytes(UTF_8))).isEqualTo("{\"v\":" + json + "}");
    }

    @ParameterizedTest
    @CsvSource({
        "Boolean,true",
        "Integer,'1,'",
        "Integer,01",
        "Integer,''",
        "Float,1.",
        "Date,29/02/2024",
        "TimestampUtc,2024-01-01 00:00:00+02",
        "Binary,\\000",
        "Binary,\\xzz",
        "Text,ÿ"
    })
    void refusesWhatItCannotSendExactly(Encoding encoding, String text) {
        assertThatThrownBy(() -> key(encoding, text.getBytes(ISO_8859_1))).hasMessageContaining("column v of public.t");
    }

    @Test
    void anyBytesGiveJsonOrAnError() {
        Random random = new Random(1);
        byte[] alphabet = "0123456789--::..e+ \\x\"BCtfÃ©\n".getBytes(ISO_8859_1);
        int accepted = 0;
        for (int i = 0; i < 20_000; i++) {
            byte[] text = List.of("12", "1.5e+07", "2024-03-31", "0044-03-15 12:00:00+00 BC", "\\x00ff")
                    .get(random.nextInt(5))
                    .getBytes(US_ASCII);
            text[random.nextInt(text.length)] = alphabet[random.nextInt(alphabet.length)];
            try {
                String json = key(
                        List.of(Encoding.values()).get(random.nextInt(Encoding.values().length)),
                        Arrays.copyOf(text, random.nextBoolean() ? text.length : random.nextInt(text.length)));
                assertThat(Json.read(json, JsonNode.class).size()).isOne();
                accepted++;
            } catch (ProblemException refused) {
                assertThat(refused.problem().reason()).isEqualTo("UnreadableValue");
            }
        }
        assertThat(accepted).isBetween(1000, 19_000);
    }
}
