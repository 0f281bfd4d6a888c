package dev.continuo.e2e.soak.check;

import dev.continuo.e2e.soak.check.Transaction.Change;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Builds the history of one key from words, each ten seconds after the last.
 *
 * <ul>
 *   <li>{@code w1} commits version 1, {@code wd} a delete and {@code wt} a truncate. With {@code ?} the commit gets no answer, and with {@code !} the
 *       database does not have it at the end.
 *   <li>{@code s1} and {@code sd} are streamed events, and {@code r1} and {@code rd} come from the table.
 *   <li>{@code drop} loses the slot, {@code restore} also takes the log back to its start, and {@code kill} explains no gap.
 *   <li>{@code from} marks where a gap starts, {@code gap} is its detection, and {@code to} its repair.
 * </ul>
 */
final class Story {
    private static final Key KEY = new Key("t", 1);

    private final List<Transaction> transactions = new ArrayList<>();
    private final Set<Long> kept = new HashSet<>();
    private final List<Event> events = new ArrayList<>();
    private final List<Gap> gaps = new ArrayList<>();
    private final List<Injection> faults = new ArrayList<>();
    private long now;
    private long log;
    private long from;

    static History of(String words) {
        Story story = new Story();
        Stream.of(words.split(" +", -1)).forEach(story::add);
        return new History(story.transactions, story.kept, story.events, story.gaps, List.of(), story.faults);
    }

    private void add(String word) {
        now += 10_000;
        switch (word) {
            case "kill" -> fault(Set.of(), false);
            case "drop" -> fault(Set.of("SlotMissing"), false);
            case "restore" -> {
                fault(Set.of("SlotMissing"), true);
                log = 0;
            }
            case "from" -> from = log;
            case "gap" -> gaps.add(new Gap(gaps.size(), "SlotMissing", Set.of("t"), from, now, null));
            case "to" -> {
                Gap open = gaps.remove(gaps.size() - 1);
                gaps.add(new Gap(
                        open.id(),
                        open.reason(),
                        open.tables(),
                        open.from(),
                        open.detectedMillis(),
                        new Gap.Repair(log, now)));
            }
            default -> change(word);
        }
    }

    private void fault(Set<String> mayCause, boolean rewinds) {
        faults.add(new Injection("fault", mayCause, rewinds, now, now + 1, "Streaming", ""));
    }

    private void change(String word) {
        long version = switch (word.charAt(1)) {
            case 'd' -> Change.DELETED;
            case 't' -> Change.TRUNCATED;
            default -> Long.parseLong(word.replaceAll("\\D", ""));
        };
        if (word.startsWith("w")) {
            transactions.add(
                    new Transaction(now, now, log, ++log, !word.contains("?"), List.of(new Change(KEY, version))));
            if (!word.contains("!")) {
                kept.add(now);
            }
            return;
        }
        Row row = version == Change.DELETED
                ? null
                : new Row(Map.of("version", Long.toString(version), "note", Row.noteOf(version)));
        Event.Origin origin = word.startsWith("s") ? Event.Origin.Stream : Event.Origin.Table;
        events.add(new Event(KEY, origin, row, 0, events.size(), now, now));
    }
}
