package dev.continuo.e2e.soak;

import com.fasterxml.jackson.databind.JsonNode;
import dev.continuo.e2e.postgres.Database;
import dev.continuo.e2e.process.Unchecked;
import dev.continuo.e2e.process.Wait;
import dev.continuo.protocol.Requests;
import dev.continuo.protocol.TableName;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Plays the person on call. It does only what a status asks for, in the way that the docs give. */
final class OnCall {
    private static final long DRAIN_TIMEOUT_SECONDS = 600;
    private static final Set<String> SCHEMA_HALTS = Set.of("ColumnRenamed", "ColumnReused");

    private final Platform platform;
    private final Pod source;
    private final Database destination;
    private final Topics topics;
    private final Journal journal;
    private final List<Requests.Upgrade> upgrades = new ArrayList<>();
    private final List<Requests.Repair> repairs = new ArrayList<>();
    private final List<Requests.Resend> resends = new ArrayList<>();
    private final Set<String> answered = new HashSet<>();
    private int names;

    OnCall(Platform platform, Database destination, Topics topics, Journal journal) {
        this.platform = platform;
        this.source = platform.pods().get(0);
        this.destination = destination;
        this.topics = topics;
        this.journal = journal;
    }

    synchronized void attendToSource(JsonNode status) {
        for (JsonNode outcome : status.path("outcomes")) {
            String name = outcome.path("name").asText();
            if (outcome.has("finishedAt")
                    && (repairs.removeIf(repair -> repair.name().equals(name))
                            || resends.removeIf(resend -> resend.name().equals(name)))) {
                journal.note(name + ": " + outcome.path("reason").asText() + ". "
                        + outcome.path("message").asText());
            }
        }
        // A CdcSnapshot consents only to the gaps that it finds, so each new gap gets its own.
        boolean asked = status.at("/problem/message").asText().contains("CdcSnapshot");
        for (JsonNode gap : status.at("/source/gaps")) {
            if (asked
                    && !gap.path("unrepaired").isEmpty()
                    && answered.add(gap.path("id") + " " + gap.path("detectedAt"))) {
                repair();
            }
        }
        publish();
    }

    void attendToSink(JsonNode status) {
        String reason = status.at("/problem/reason").asText();
        if (reason.equals("TopicTruncated")) {
            reload(Table.accounts);
        } else if (SCHEMA_HALTS.contains(reason)) {
            String sql = status.at("/problem/requiredSql")
                    .valueStream()
                    .map(JsonNode::asText)
                    .collect(Collectors.joining("\n"));
            once(sql, () -> destination.execute(sql));
        }
    }

    /** Whether the source has no request left to finish. */
    synchronized boolean isIdle() {
        return upgrades.isEmpty() && repairs.isEmpty() && resends.isEmpty();
    }

    synchronized boolean isUpgrading() {
        return !upgrades.isEmpty();
    }

    synchronized void repair() {
        repairs.add(new Requests.Repair(name("repair"), List.of()));
        publish();
    }

    /** Runs a CdcUpgrade around the work on the database. */
    void handOver(Requests.Fence fence, boolean resume, Unchecked.Action whileDrained) {
        String name = name("upgrade");
        upgrade(List.of(new Requests.Upgrade(name, fence, DRAIN_TIMEOUT_SECONDS, false, false, false)));
        awaitPhase(name, "Drained");
        Unchecked.run(whileDrained);
        upgrade(List.of(new Requests.Upgrade(name, fence, DRAIN_TIMEOUT_SECONDS, resume, false, false)));
        awaitPhase(name, "Complete");
        upgrade(List.of());
    }

    private void reload(Table table) {
        String sql = "BEGIN;"
                + topics.starts(table).entrySet().stream()
                        .map(start ->
                                " UPDATE _continuo.sink_offsets SET next_offset = %d, caught_up_at = now() WHERE topic = '%s' AND partition = %d;"
                                        .formatted(
                                                start.getValue(),
                                                start.getKey().topic(),
                                                start.getKey().partition()))
                        .sorted()
                        .collect(Collectors.joining())
                + " DELETE FROM " + table.qualified() + "; COMMIT";
        once(sql, () -> {
            destination.execute(sql);
            resend(table);
        });
    }

    private synchronized void resend(Table table) {
        resends.add(new Requests.Resend(
                name("resend"), List.of(new Requests.Rows(TableName.parse(table.qualified()), null))));
        publish();
    }

    /** A status goes on asking for a while after it was answered. */
    private synchronized void once(String sql, Runnable remedy) {
        if (!answered.contains(sql)) {
            remedy.run();
            answered.add(sql);
            journal.note("Ran in the destination: " + sql.replace('\n', ' '));
        }
    }

    private synchronized void upgrade(List<Requests.Upgrade> latest) {
        upgrades.clear();
        upgrades.addAll(latest);
        publish();
    }

    private void awaitPhase(String name, String phase) {
        Wait.until(
                name + " to be " + phase,
                Wait.DEADLINE,
                () -> source.status()
                        .path("outcomes")
                        .valueStream()
                        .anyMatch(outcome -> outcome.path("name").asText().equals(name)
                                && outcome.path("phase").asText().equals(phase)),
                () -> source.status().toString());
    }

    private synchronized String name(String kind) {
        String name = kind + "-" + ++names;
        journal.note("Applied " + name);
        return name;
    }

    private void publish() {
        platform.request(new Requests(List.copyOf(upgrades), List.copyOf(repairs), List.of(), List.copyOf(resends)));
    }
}
