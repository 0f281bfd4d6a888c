package dev.continuo.api;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Size;
import org.jspecify.annotations.Nullable;

/** A stopped Debezium connector to take over. The offsets are in the spec, so that a rebuilt cluster needs nothing else. */
public record SourceAdoption(
        @JsonPropertyDescription(
                "The JSON that Kafka Connect's `GET /connectors/NAME/offsets` answers once the connector is stopped, or Strimzi's `offsets.json`. Without it the source checks the rest and waits. It is ignored once the source has a checkpoint.")
        @Size(max = 65_536)
        @Nullable
        String offsets) {}
