package dev.continuo.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KeyTemplateTest {
    private static KeyTemplate parse(String text) {
        return KeyTemplate.parse(text, TableName.parse("shop.orders"));
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            a:${id},             a:${other},          true
            a:${id},             b:${id},             false
            a:${id},             a:count,             true
            a${id},              ab${id},             true
            a:${id},             a:items:${id},       false
            a:${key},            a:items:${id},       true
            a:${id}:x,           a:${id}:y,           false
            ${id}:x,             a:${id},             true
            a-${id},             a-b-${id},           true
            a-${x}-${y},         a-b-c-${id},         false
            ${table}:${id},      orders:1,            true
            ${schema}.${table},  shop.orders,         true
            ${column:table},     anything,            true
            ${table},            orders2,             false
            """)
    void overlap(String one, String other, boolean expected) {
        assertThat(parse(one).overlaps(parse(other))).isEqualTo(expected);
        assertThat(parse(other).overlaps(parse(one))).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            ${a}${b},        separator
            ${a}x${b},       separator
            ${a}%${b},       separator
            ${key}${table},  separator
            a:${id,          lacks
            a:${},           lacks
            continuo:${id},  offsets
            ' ',             characters
            """)
    void refuses(String template, String complaint) {
        assertThatThrownBy(() -> parse(template))
                .hasMessageContaining("shop.orders")
                .hasMessageContaining(complaint);
    }

    @Test
    void aKeyMatchesOnlyWithItsNumberOfValues() {
        KeyTemplate template = parse(" {${table}}:${ key }\n").withKey(List.of("a", "b"));
        assertThat(template.matches("{orders}:é%3A:".getBytes(UTF_8))).isTrue();
        assertThat(template.matches("{orders}:1".getBytes(UTF_8))).isFalse();
        assertThat(template.matches("{orders}:1:2:3".getBytes(UTF_8))).isFalse();
    }
}
