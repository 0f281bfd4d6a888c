package dev.continuo.worker.event;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.ByteBuffer;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JsonCursorTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "null",
                "-1.5E+3",
                "\"\"",
                "\"é, and more than eight bytes \\\" \\\\\"",
                "{}",
                "[[], {\"a\": [1, true]}]",
                "{\r\n\t\"}\": \"]\\\"{\", \"b\": {\"c\": null}}"
            })
    void skipsOneValueAndNoneThatIsCutShort(String value) {
        byte[] bytes = (value + ",\"next\":[]}").getBytes(UTF_8);
        int length = value.getBytes(UTF_8).length;
        JsonCursor whole = new JsonCursor(ByteBuffer.wrap(bytes));
        whole.skipValue();
        assertThat(whole.position()).isEqualTo(length);

        // The array goes on past the limit, as Kafka's do.
        int mustBeClosed = "\"{[".indexOf(value.charAt(0)) >= 0 ? length : 1;
        for (int limit = 0; limit < mustBeClosed; limit++) {
            JsonCursor cut = new JsonCursor(ByteBuffer.wrap(bytes, 0, limit));
            assertThatThrownBy(cut::skipValue).isInstanceOf(RejectedException.class);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {",", ":", "}", "]", "'a'", "{\"a\": 'b'}", "[1; 2]", "[é]"})
    void refusesWhatIsNoValue(String text) {
        JsonCursor json = new JsonCursor(ByteBuffer.wrap(text.getBytes(UTF_8)));
        assertThatThrownBy(json::skipValue).isInstanceOf(RejectedException.class);
    }
}
