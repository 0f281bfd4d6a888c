package dev.continuo.worker.redis.sink;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.continuo.protocol.KeyTemplate;
import dev.continuo.worker.event.RejectedException;
import dev.continuo.worker.sink.Row;
import java.io.ByteArrayOutputStream;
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

    private final ByteArrayOutputStream spelt = new ByteArrayOutputStream();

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
        spelt.reset();
        for (int i = 0; i < columns.length; i++) {
            if (columns[i] < 0) {
                spelt.writeBytes(texts[i]);
                continue;
            }
            String name = template.parts().get(i).text();
            if (!row.has(columns[i]) || row.isNull(columns[i])) {
                throw new RejectedException(name, "its Redis key needs a value there");
            }
            escape(JsonText.of(row, columns[i], name));
        }
        return spelt.toByteArray();
    }

    private void escape(byte[] value) {
        int run = 0;
        for (int i = 0; i < value.length; i++) {
            if (template.escapes(value[i])) {
                spelt.write(value, run, i - run);
                spelt.writeBytes((KeyTemplate.ESCAPE + HEX.toHexDigits(value[i])).getBytes(UTF_8));
                run = i + 1;
            }
        }
        spelt.write(value, run, value.length - run);
    }
}
