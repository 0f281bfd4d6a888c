package dev.continuo.worker.amqp;

import com.fasterxml.jackson.databind.JsonNode;
import dev.continuo.protocol.Json;
import java.io.IOException;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * What the positions topic says, as far as it was read.
 *
 * <p>No record claims more than the broker has accepted: a position passes only what was accepted or is a letter, and a
 * letter is removed only once it was accepted or overtaken. So a late write of an older replica can lose nothing.
 */
final class State {
    static final int VERSION = 1;

    private final Map<String, Object> latest = new HashMap<>();
    private final Map<TopicPartition, Map<String, Stand>> stands = new HashMap<>();
    private final Map<TopicPartition, NavigableMap<Long, WaitingLetter>> letters = new HashMap<>();

    /** @param value null to remove */
    void apply(String key, byte @Nullable [] value) {
        Object before = latest.remove(key);
        if (before instanceof Stand stand) {
            standsOf(stand.where()).remove(key);
        } else if (before instanceof WaitingLetter letter) {
            letters(letter.where()).remove(letter.offset());
        }
        if (value == null) {
            return;
        }
        if (key.startsWith(Stand.KIND + " ")) {
            Stand stand = read(value, Stand.class);
            latest.put(key, stand);
            standsOf(stand.where()).put(key, stand);
        } else {
            WaitingLetter letter = read(value, WaitingLetter.class);
            latest.put(key, letter);
            letters(letter.where()).put(letter.offset(), letter);
        }
    }

    Optional<Stand> stand(TopicPartition partition) {
        return standsOf(partition).values().stream().max(Stand.PRECEDENCE);
    }

    List<Stand> stands() {
        return stands.values().stream()
                .filter(all -> !all.isEmpty())
                .map(all -> Collections.max(all.values(), Stand.PRECEDENCE))
                .toList();
    }

    List<Stand> outrankedBy(Stand stand) {
        return standsOf(stand.where()).values().stream()
                .filter(other -> Stand.PRECEDENCE.compare(other, stand) < 0)
                .toList();
    }

    /** The oldest first. A letter at or past the position is met again, and is not one yet. */
    List<WaitingLetter> waiting(Stand stand) {
        return lettersBetween(stand.where(), 0, stand.position().nextOffset()).stream()
                .filter(letter -> letter.topicId().equals(stand.position().topicId()))
                .toList();
    }

    Collection<WaitingLetter> lettersBetween(TopicPartition partition, long from, long to) {
        return letters(partition).subMap(from, to).values();
    }

    int letterCount() {
        return letters.values().stream().mapToInt(Map::size).sum();
    }

    private Map<String, Stand> standsOf(TopicPartition partition) {
        return stands.computeIfAbsent(partition, first -> new HashMap<>());
    }

    private NavigableMap<Long, WaitingLetter> letters(TopicPartition partition) {
        return letters.computeIfAbsent(partition, first -> new TreeMap<>());
    }

    /** @throws IllegalArgumentException with a clause that says what the record is */
    private static <T> T read(byte[] value, Class<T> type) {
        JsonNode json;
        try {
            json = Json.MAPPER.readTree(value);
        } catch (IOException e) {
            throw new IllegalArgumentException("is not JSON", e);
        }
        int version = json.path("version").asInt();
        if (version != VERSION) {
            throw new IllegalArgumentException("has version " + version + ", and this worker reads version " + VERSION);
        }
        try {
            return Json.MAPPER.convertValue(json, type);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException("lacks a field of its version", e);
        }
    }
}
