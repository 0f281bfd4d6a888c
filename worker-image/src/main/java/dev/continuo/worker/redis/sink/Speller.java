package dev.continuo.worker.redis.sink;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.continuo.protocol.KeyTemplate;
import dev.continuo.worker.event.RejectedException;
import dev.continuo.worker.sink.Row;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;

/** Fills in a template with the values of one shape's rows. */
final class Speller {
    private static final HexFormat HEX = HexFormat.of().withUpperCase();

    private final KeyTemplate template;
    private final byte[][] texts;

    /** Each part's column, or -1 for text. */
    private final int[] columns;

    /** @param columnOf answers the place of a column that the template names */
    Speller(KeyTemplate template, ToIntFunction<String> columnOf) {
        this.template = template;
        texts = template.parts().stream()
                .map(part -> part.text().getBytes(UTF_8))
                .toArray(byte[][]::new);
        columns = template.parts().stream()
                .mapToInt(part -> part.kind() == KeyTemplate.Kind.Text ? -1 : columnOf.applyAsInt(part.text()))
                .toArray();
    }

    IntStream columns() {
        return IntStream.of(columns).filter(column -> column >= 0);
    }

    byte[] spell(Row row) {
        byte[][] parts = texts.clone();
        int length = 0;
        for (int i = 0; i < parts.length; i++) {
            if (columns[i] >= 0) {
                parts[i] = escaped(value(row, i));
            }
            length += parts[i].length;
        }
        ByteBuffer spelt = ByteBuffer.allocate(length);
        for (byte[] part : parts) {
            spelt.put(part);
        }
        return spelt.array();
    }

    private byte[] value(Row row, int part) {
        String name = template.parts().get(part).text();
        if (!row.has(columns[part]) || row.isNull(columns[part])) {
            throw new RejectedException(name, "its Redis key needs a value there");
        }
        return JsonText.of(row, columns[part], name);
    }

    private byte[] escaped(byte[] value) {
        int escapes = 0;
        for (byte b : value) {
            escapes += template.escapes(b) ? 1 : 0;
        }
        if (escapes == 0) {
            return value;
        }
        ByteBuffer spelt = ByteBuffer.allocate(value.length + 2 * escapes);
        for (byte b : value) {
            if (template.escapes(b)) {
                spelt.put((KeyTemplate.ESCAPE + HEX.toHexDigits(b)).getBytes(UTF_8));
            } else {
                spelt.put(b);
            }
        }
        return spelt.array();
    }
}
