package dev.continuo.worker.mysql;

import dev.continuo.protocol.MySqlSource.Flavor;
import dev.continuo.worker.capture.Position;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The fields of a {@link Position}. The stream goes on from the GTIDs alone. The rest is for the guard.
 *
 * @param server the one in whose binlog the offsets are
 * @param created when the file of {@code end} was begun, which tells it from a later one of the same name
 * @param millis when the last transaction was committed
 * @param carried what the reader has learnt from the log before here, such as the schema history's fields
 */
record Place(Gtids gtids, String server, Log.Offset end, long created, long millis, Map<String, String> carried) {
    private static final Set<String> OWN = Set.of("gtids", "server", "file", "end", "created", "millis");

    static Place of(Flavor flavor, Position position) {
        Map<String, String> carried = new HashMap<>(position.at());
        carried.keySet().removeAll(OWN);
        return new Place(
                Gtids.parse(flavor, position.get("gtids")),
                position.get("server"),
                new Log.Offset(position.get("file"), Long.parseLong(position.get("end"))),
                Long.parseLong(position.get("created")),
                Long.parseLong(position.get("millis")),
                carried);
    }

    Place carrying(Map<String, String> fields) {
        return new Place(gtids, server, end, created, millis, fields);
    }

    /** @param value null removes the field */
    Place carrying(String field, @Nullable String value) {
        Map<String, String> fields = new HashMap<>(carried);
        fields.compute(field, (unused, old) -> value);
        return carrying(fields);
    }

    Position position() {
        String text = gtids.toString();
        Map<String, String> at = new HashMap<>(carried);
        at.put("gtids", text);
        at.put("server", server);
        at.put("file", end.file());
        at.put("end", Long.toString(end.bytes()));
        at.put("created", Long.toString(created));
        at.put("millis", Long.toString(millis));
        return Position.of(text.isEmpty() ? "the start of the binlog" : text, at);
    }
}
