package dev.continuo.e2e.soak;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;

/** The campaign's timeline, which is also shown as it grows. */
final class Journal {
    private final long startMillis = System.currentTimeMillis();
    private final List<String> lines = new ArrayList<>();
    private final Consumer<String> progress;

    Journal(Consumer<String> progress) {
        this.progress = progress;
    }

    synchronized void note(String what) {
        long millis = System.currentTimeMillis() - startMillis;
        String line = String.format(
                Locale.ROOT, "%3d:%02d.%d  %s", millis / 60_000, millis / 1000 % 60, millis / 100 % 10, what);
        lines.add(line);
        progress.accept(line);
    }

    synchronized List<String> lines() {
        return List.copyOf(lines);
    }

    /** On the clock of the workers' logs. */
    long startMillis() {
        return startMillis;
    }
}
