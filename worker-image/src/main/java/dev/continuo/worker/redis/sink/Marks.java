package dev.continuo.worker.redis.sink;

import static java.util.Objects.requireNonNull;

import dev.continuo.worker.redis.Reply;
import dev.continuo.worker.sink.CatchUp;
import dev.continuo.worker.sink.Topic;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;

/** Reads the marks of any partitions, whoever holds them. */
record Marks(Servers servers, OwnKeys keys) {

    /**
     * One partition's marks by anchor.
     *
     * @param texts as they are stored, for a guard
     */
    record Found(Map<Integer, Mark> marks, Map<Integer, String> texts) {}

    Found read(TopicPartition partition) {
        return requireNonNull(read(List.of(partition)).get(partition));
    }

    Map<TopicPartition, Found> read(Collection<TopicPartition> partitions) {
        List<Integer> anchors = List.copyOf(servers.knownAnchors());
        Iterator<Reply> replies = servers.ask(partitions.stream()
                        .flatMap(partition ->
                                anchors.stream().map(anchor -> Op.command("GET", keys.mark(partition, anchor))))
                        .toList())
                .iterator();
        Map<TopicPartition, Found> all = new HashMap<>();
        boolean learnt = false;
        for (TopicPartition partition : partitions) {
            Found found = new Found(new HashMap<>(), new HashMap<>());
            for (int anchor : anchors) {
                Reply reply = replies.next();
                if (!reply.isNil()) {
                    Mark mark = Mark.read(keys.mark(partition, anchor), reply.text());
                    found.marks().put(anchor, mark);
                    found.texts().put(anchor, reply.text());
                    learnt |= servers.knownAnchors().addAll(mark.basis().anchors());
                }
            }
            all.put(partition, found);
        }
        // Another replica has seen another layout.
        return learnt ? read(partitions) : all;
    }

    Mark start(Topic topic, String form) {
        Layout layout = servers.layout();
        return Mark.start(
                topic.id(), new Mark.Basis(form, layout.digest(), layout.anchors()), System.currentTimeMillis());
    }

    /** Gives a partition's marks another catch-up, which fences their holder. */
    void amend(TopicPartition partition, Found found, CatchUp catchUp, Rounds rounds) throws InterruptedException {
        for (Map.Entry<Integer, Mark> one : found.marks().entrySet()) {
            String key = keys.mark(partition, one.getKey());
            Step.Guard guard = Step.Guard.moves(
                    key,
                    requireNonNull(found.texts().get(one.getKey())),
                    one.getValue().caughtUp(catchUp).json());
            rounds.runAlone(guard);
        }
    }
}
