package dev.continuo.worker.capture;

import dev.continuo.protocol.Json;
import dev.continuo.protocol.SourceConfig;
import dev.continuo.protocol.TableName;
import dev.continuo.protocol.TableRules;
import dev.continuo.worker.event.Encoding;
import dev.continuo.worker.event.TableSchema;
import java.util.List;
import java.util.stream.Stream;

/** One table, {@code shop.users}, keyed by {@code id}. */
final class Samples {
    static final Form FORM = form("id", "name", "mail");

    private Samples() {}

    static Form form(String... columns) {
        return new Form(
                Stream.of(columns)
                        .map(name -> new TableSchema.Column(name, "text", Encoding.Text))
                        .toList(),
                List.of("id"));
    }

    /** @param rules as JSON, with single quotes */
    static SourceConfig.Table table(String rules) {
        return new SourceConfig.Table(
                new TableName("shop", "users"),
                "users",
                Json.read("{" + rules.replace('\'', '"') + "}", TableRules.class));
    }
}
