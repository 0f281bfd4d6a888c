package dev.continuo.worker.capture;

import static java.util.Objects.requireNonNullElse;

import dev.continuo.protocol.Digest;
import dev.continuo.protocol.Json;
import dev.continuo.protocol.Problem;
import dev.continuo.protocol.SourceConfig;
import dev.continuo.protocol.TableRules;
import dev.continuo.worker.capture.Lineage.Known;
import dev.continuo.worker.capture.Lineage.Load;
import dev.continuo.worker.capture.Lineage.Ruled;
import dev.continuo.worker.event.HashKey;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A table as it is now, under its rules. Its decisions only compare facts.
 *
 * @param layout the digest of its columns and rules
 * @param columnRules the digest of the rules that hide values; empty for none
 */
record Sighting(SourceConfig.Table entry, Database.Table found, String layout, String columnRules) {
    static Sighting of(SourceConfig.Table entry, Database.Table found, @Nullable HashKey hashKey) {
        TableRules rules = entry.rules();
        String columnRules = requireNonNullElse(rules.hidingDigest(hashKey == null ? "" : hashKey.fingerprint()), "");
        String layout = Digest.of(Json.write(List.of(found.form(), columnRules, String.valueOf(rules.operations()))));
        return new Sighting(entry, found, layout, columnRules);
    }

    List<String> key() {
        return found.form().keyUnder(entry.rules());
    }

    /** Why it cannot be captured. */
    Optional<Problem> refusal(boolean named) {
        if (found.refusal() != null) {
            return Optional.of(found.refusal());
        }
        if (key().isEmpty() && !entry.rules().appendOnly()) {
            return Optional.of(Problem.blocked(
                    "PrimaryKeyMissing",
                    entry.name() + " has no primary key, so its changes cannot be applied by key. Add one, or give it a"
                            + " key or appendOnly, or leave it out."));
        }
        return Shape.fault(entry, found.form(), named);
    }

    /** What has happened to it that no event shows, as the rest of a sentence. */
    Optional<String> changeSince(Known known) {
        if (!found.identity().equals(known.identity())) {
            return Optional.of("was dropped and made again");
        }
        if (!key().equals(known.key())) {
            return Optional.of("has another key");
        }
        return refusal(false).map(unused -> "can no longer be captured safely");
    }

    /** For a table in a gap: what stands in the way of its repair. */
    Optional<String> obstacle(Known known, boolean emptyTopic) {
        if (!key().equals(known.key()) && !emptyTopic) {
            return Optional.of("Its topic has the key " + known.key()
                    + ". Put that key back, or delete the topic. Then repair the table.");
        }
        return refusal(false).map(why -> why.message() + " Then repair the table.");
    }

    /** What is known of the topic once events are sent as the table is now. */
    Known admitted(@Nullable Known known, boolean emptyTopic, boolean skipsSnapshot) {
        Ruled ruled = known != null && known.ruled().rules().equals(columnRules)
                ? known.ruled()
                : new Ruled(
                        columnRules,
                        columnRules.isEmpty() ? List.of() : found.form().names());
        if (known == null) {
            Load load = skipsSnapshot ? Load.Skipped : Load.Due;
            // What an earlier capture left on a topic still has to be compared.
            return new Known(
                    found.identity(), key(), load, emptyTopic ? layout : "", emptyTopic ? columnRules : "", ruled);
        }
        return new Known(
                found.identity(),
                key(),
                known.load(),
                known.layout().equals(layout) ? layout : "",
                known.columnRules().equals(columnRules) ? columnRules : "mixed",
                ruled);
    }
}
