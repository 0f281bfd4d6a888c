package dev.continuo.worker.redis.sink;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.continuo.protocol.Json;
import dev.continuo.protocol.KeyTemplate;
import dev.continuo.worker.event.Encoding;
import dev.continuo.worker.event.RejectedException;
import dev.continuo.worker.event.TableSchema;
import dev.continuo.worker.sink.Change;
import dev.continuo.worker.sink.Row;
import dev.continuo.worker.sink.SchemaHistory;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns the changes of one shape into Redis's commands. */
final class Encoder {
    private static final byte[] SET = utf8("SET");
    private static final byte[] HSET = utf8("HSET");
    private static final byte[] HDEL = utf8("HDEL");
    private static final byte[] DEL = utf8("DEL");
    private static final byte[] EXPIRE = utf8("EXPIRE");
    private static final byte[] RESERVED = utf8(KeyTemplate.RESERVED);

    private final Target target;
    private final RowKeys keys;
    private final Row row;
    private final List<TableSchema.Column> columns;

    /** The places of the columns that are written. */
    private final int[] written;

    private final byte[][] fields;
    private final byte[][] jsonFields;

    /** Fields of other shapes, which a row of this one does not have. */
    private final List<byte[]> otherFields;

    private final byte @Nullable [] ttl;

    Encoder(Target target, TableSchema shape) {
        this.target = target;
        keys = RowKeys.of(target, shape);
        row = new Row(shape);
        columns = shape.columns();
        List<String> names = SchemaHistory.names(target.history().asNow(shape));
        written = IntStream.range(0, names.size())
                .filter(column -> !names.get(column).equals(SchemaHistory.NAMELESS))
                .toArray();
        fields = names.stream().map(Encoder::utf8).toArray(byte[][]::new);
        jsonFields = names.stream().map(Json::write).toArray(byte[][]::new);
        otherFields = target.fields().stream()
                .filter(name -> !names.contains(name))
                .map(Encoder::utf8)
                .toList();
        ttl = target.table().ttlSeconds() == 0
                ? null
                : utf8(Long.toString(target.table().ttlSeconds()));
    }

    /**
     * Null where the change writes nothing.
     *
     * @throws RejectedException where it is at fault
     */
    @Nullable
    Op encode(Change change) {
        boolean appends = target.type().appends();
        if ((appends && change.value() == null) || (target.ignoresDeletes() && change.isDelete())) {
            return null;
        }
        try {
            if (appends) {
                row.readWithBefore(change);
            } else {
                row.read(change);
            }
            byte[] key = key();
            if (row.deleted() && !appends) {
                return removal(key, member());
            }
            return switch (target.type()) {
                case String -> string(key);
                case Hash -> hash(key);
                case SortedSet -> sortedSet(key, requireNonNull(member()));
                case List ->
                    added(key, "list", Op.command(target.table().pushLeft() ? "LPUSH" : "RPUSH", key, event(change)));
                case Stream -> added(key, "stream", entry(key, change));
            };
        } finally {
            row.clear();
        }
    }

    /** What a delete of the change's row would do. It reads the record's key alone. */
    Op removalOf(Change change) {
        row.read(new Change(change.partition(), change.offset(), change.schema(), change.key(), null));
        return removal(key(), member());
    }

    static Op removal(byte[] key, byte @Nullable [] member) {
        return member == null
                ? new Op(key, null, List.<byte[][]>of(new byte[][] {DEL, key}), Op.Effect.Removes, null)
                : new Op(key, member, List.<byte[][]>of(Op.command("ZREM", key, member)), Op.Effect.Removes, "zset");
    }

    static boolean isReserved(byte[] key) {
        return Arrays.equals(key, 0, Math.min(key.length, RESERVED.length), RESERVED, 0, RESERVED.length);
    }

    private byte[] key() {
        byte[] key = keys.key().spell(row);
        if (isReserved(key)) {
            throw new RejectedException(null, "its Redis key would begin with " + KeyTemplate.RESERVED);
        }
        return key;
    }

    private byte @Nullable [] member() {
        return keys.member() == null ? null : keys.member().spell(row);
    }

    private Op string(byte[] key) {
        int size = 1;
        for (int column : written) {
            size += row.has(column) ? jsonFields[column].length + row.end(column) - row.start(column) + 2 : 0;
        }
        ByteBuffer json = ByteBuffer.allocate(size);
        for (int column : written) {
            if (row.has(column)) {
                json.put((byte) (json.position() == 0 ? '{' : ','))
                        .put(jsonFields[column])
                        .put((byte) ':');
                json.put(row.bytes(column), row.start(column), row.end(column) - row.start(column));
            }
        }
        byte[] value = json.put((byte) '}').array();
        byte[][] set = ttl == null ? new byte[][] {SET, key, value} : Op.command(SET, key, value, "EX", ttl);
        return new Op(key, null, List.<byte[][]>of(set), Op.Effect.Replaces, null);
    }

    /** The key's columns are never null, so the hash is never empty. */
    private Op hash(byte[] key) {
        byte[][] set = new byte[2 + 2 * written.length][];
        int length = 0;
        set[length++] = HSET;
        set[length++] = key;
        List<byte[]> gone = new ArrayList<>();
        for (int column : written) {
            if (row.has(column) && row.isNull(column)) {
                gone.add(fields[column]);
            } else if (row.has(column)) {
                set[length++] = fields[column];
                set[length++] = value(column);
            }
        }
        List<byte[][]> commands = new ArrayList<>(3);
        commands.add(length == set.length ? set : Arrays.copyOf(set, length));
        if (!gone.isEmpty() || !otherFields.isEmpty()) {
            gone.addAll(otherFields);
            gone.addAll(0, List.of(HDEL, key));
            commands.add(gone.toArray(byte[][]::new));
        }
        return new Op(
                key,
                null,
                expiring(key, commands),
                row.complete() ? Op.Effect.Replaces : Op.Effect.Adds,
                "hash",
                row.op() != 'u');
    }

    private byte[] value(int column) {
        String name = columns.get(column).name();
        byte[] text = JsonText.of(row, column, name);
        try {
            return columns.get(column).encoding() == Encoding.Binary
                    ? Base64.getDecoder().decode(text)
                    : text;
        } catch (IllegalArgumentException e) {
            throw new RejectedException(name, "the value is not base64");
        }
    }

    /** A row without a score is no member. */
    private @Nullable Op sortedSet(byte[] key, byte[] member) {
        int column = keys.score();
        if (column >= 0 && !row.has(column)) {
            return null;
        }
        if (column < 0 || row.isNull(column)) {
            return removal(key, member);
        }
        double score = Scores.of(
                new String(JsonText.of(row, column, columns.get(column).name()), UTF_8), columns.get(column));
        List<byte[][]> commands = new ArrayList<>(2);
        commands.add(Op.command("ZADD", key, Scores.text(score), member));
        return new Op(key, member, expiring(key, commands), Op.Effect.Replaces, "zset");
    }

    private static byte[][] entry(byte[] key, Change change) {
        String position = change.partition().topic() + ":" + change.partition().partition() + ":" + change.offset();
        return Op.command("XADD", key, "*", "key", copy(change.key()), "event", event(change), "position", position);
    }

    private Op added(byte[] key, String needs, byte[][] command) {
        List<byte[][]> commands = new ArrayList<>(2);
        commands.add(command);
        return new Op(key, null, expiring(key, commands), Op.Effect.Adds, needs);
    }

    private List<byte[][]> expiring(byte[] key, List<byte[][]> commands) {
        if (ttl != null) {
            commands.add(new byte[][] {EXPIRE, key, ttl});
        } else if (target.persists()) {
            commands.add(Op.command("PERSIST", key));
        }
        return commands;
    }

    private static byte[] event(Change change) {
        return copy(requireNonNull(change.value()));
    }

    private static byte[] copy(ByteBuffer buffer) {
        byte[] bytes = new byte[buffer.remaining()];
        buffer.get(buffer.position(), bytes);
        return bytes;
    }

    private static byte[] utf8(String text) {
        return text.getBytes(UTF_8);
    }
}
