package dev.continuo.worker.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.continuo.protocol.Json;
import dev.continuo.protocol.MySqlSource.Flavor;
import dev.continuo.protocol.TableName;
import dev.continuo.worker.capture.Position;
import dev.continuo.worker.event.TableSchema;
import java.io.IOException;
import java.io.InputStream;
import org.junit.jupiter.api.Test;

class StoredFormatTest {
    @Test
    void versionOneIsReadAndWrittenAsItWas() throws IOException {
        JsonNode stored;
        try (InputStream in = getClass().getResourceAsStream("/formats/mysql-v1.json")) {
            stored = Json.MAPPER.readTree(in);
        }
        Position position = Json.MAPPER.convertValue(stored.get("position"), Position.class);
        assertThat(Place.of(Flavor.MariaDb, position).position()).isEqualTo(position);
        assertThat(ColumnRenames.at(Place.of(Flavor.MariaDb, position)).all())
                .containsExactly(new ColumnRenames.Rename(new TableName("shop", "shadow"), "mail", "note"));
        Definitions.Entry entry = Json.MAPPER.convertValue(stored.get("history"), Definitions.Entry.class);
        assertThat(entry.definition().form().columns())
                .extracting(TableSchema.Column::type)
                .containsExactly("bigint", "text");
        assertThat(Json.read(Json.write(entry), JsonNode.class)).isEqualTo(stored.get("history"));
    }
}
