package dev.continuo.worker.redis.sink;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.continuo.worker.event.RejectedException;
import dev.continuo.worker.redis.Reply;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Asks for the keys' types before a write, since EXEC would go on past a key of another type and move the offset over its change. */
final class KeyTypes {
    private static final byte[] TYPE = "TYPE".getBytes(UTF_8);
    private static final byte[] EXISTS = "EXISTS".getBytes(UTF_8);

    private final Servers servers;
    private final List<Op> asked = new ArrayList<>();
    private final List<Op> firsts = new ArrayList<>();
    private final Supplier<List<Reply>> answers;
    private @Nullable List<Reply> answered;

    /** Does not wait, so the questions can follow a write that is still running. */
    static KeyTypes ask(Servers servers, List<Op> ops) {
        // One EXISTS costs Redis far less than a TYPE for each key. A cluster takes none across slots.
        return new KeyTypes(servers, ops, !servers.isCluster());
    }

    private KeyTypes(Servers servers, List<Op> ops, boolean hopeForAbsence) {
        this.servers = servers;
        Op before = null;
        for (Op op : ops) {
            if (op.needs() != null && (before == null || !Arrays.equals(op.key(), before.key()))) {
                (hopeForAbsence && op.firstOfKey() ? firsts : asked).add(op);
                before = op;
            }
        }
        List<byte[][]> questions = new ArrayList<>(asked.size() + 1);
        asked.forEach(op -> questions.add(new byte[][] {TYPE, op.key()}));
        if (!firsts.isEmpty()) {
            byte[][] exists = new byte[1 + firsts.size()][];
            Arrays.setAll(exists, i -> i == 0 ? EXISTS : firsts.get(i - 1).key());
            questions.add(exists);
        }
        answers = servers.askAhead(questions);
    }

    /** Whether {@link #require} asks further questions. */
    boolean needsMore() {
        return !firsts.isEmpty() && answers().get(asked.size()).number() > 0;
    }

    private List<Reply> answers() {
        if (answered == null) {
            answered = answers.get();
        }
        return answered;
    }

    /** @throws RejectedException where a key has another type than its op needs */
    void require() {
        List<Reply> types = answers();
        for (int i = 0; i < asked.size(); i++) {
            String type = types.get(i).text();
            if (!type.equals("none") && !type.equals(asked.get(i).needs())) {
                throw new RejectedException(
                        null,
                        "its Redis key holds a " + type + " and not a "
                                + asked.get(i).needs());
            }
        }
        if (needsMore()) {
            new KeyTypes(servers, firsts, false).require();
        }
    }
}
