package dev.continuo.e2e.bench;

import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A stage that compares rates. Its load is written once, and the contenders take turns on it. */
final class RateStage {
    private static final int SNAPSHOT_ROWS = 1_000_000;
    private static final int CAPTURE_TRANSACTIONS = 10_000;
    // The peer's sink would need three minutes a run for the whole backlog.
    private static final int SINK_TRANSACTIONS = 3_000;

    private final Rig rig;
    private final Stage stage;
    private final Orders source;
    private final Limits limits;
    private final Map<Contender, List<Route>> routes = new EnumMap<>(Contender.class);
    private final Load load;
    private @Nullable Replay expected;

    private RateStage(Rig rig, Stage stage, Orders source) {
        this.rig = rig;
        this.stage = stage;
        this.source = source;
        limits = new Limits(rig, source);
        for (Contender contender : rig.options.contenders(stage)) {
            if (contender != Contender.LIMIT) {
                // The sink's runs all read one topic.
                routes.put(
                        contender,
                        Stream.generate(() -> rig.route(stage, contender, source))
                                .limit(stage.readsFilledTopic() ? 1 : rig.options.runs())
                                .toList());
            }
        }
        if (stage == Stage.snapshot) {
            load = Load.of("%,d rows", rig.options.scaled(SNAPSHOT_ROWS));
            source.writeRows(load.inserts());
        } else {
            routes.values().forEach(own -> own.forEach(Route::subscribe));
            load = source.writeBacklog(
                    rig.options.scaled(stage == Stage.capture ? CAPTURE_TRANSACTIONS : SINK_TRANSACTIONS));
        }
    }

    static void run(Rig rig, Stage stage, Consumer<Result> results) {
        Bench.progress(stage + ": writing the load");
        try (Orders source = rig.newSource()) {
            new RateStage(rig, stage, source).takeTurns(results);
        }
    }

    private void takeTurns(Consumer<Result> results) {
        if (stage.readsFilledTopic()) {
            routes.forEach((contender, own) -> {
                Bench.progress(stage + ", " + contender + ": filling the topic");
                timeSource(own.get(0));
            });
        }
        for (int run = 0; run < rig.options.runs(); run++) {
            for (Contender contender : rig.options.contenders(stage)) {
                Bench.progress(stage + ", " + contender + ": run " + (run + 1) + " of " + rig.options.runs());
                List<Route> own = routes.get(contender);
                Route route = own == null ? null : own.get(run % own.size());
                Map<Figure, Double> figures = stage == Stage.snapshot || stage == Stage.capture
                        ? toTopic(contender, route)
                        : toDestination(route);
                if (route != null) {
                    figures.put(Figure.TOPIC_BYTES, route.topic().bytesForEach(load));
                }
                results.accept(new Result(stage, contender, load.description(), figures));
            }
        }
        routes.values().forEach(own -> own.forEach(route -> route.topic().delete()));
    }

    /** @param route null for the limit */
    private Map<Figure, Double> toTopic(Contender contender, @Nullable Route route) {
        Replay output = new Replay(load);
        Map<Figure, Double> figures;
        if (route == null) {
            figures = stage == Stage.snapshot ? limits.snapshot(load, output) : limits.capture(load, output);
        } else {
            figures = timeSource(route);
            route.topic().replay(output, contender == Contender.PEER);
        }
        if (expected == null) {
            expected = Replay.of(source, load);
        }
        output.requireSameAs(expected);
        return figures;
    }

    private Map<Figure, Double> toDestination(@Nullable Route route) {
        if (route == null) {
            try (Orders destination = rig.newDestination()) {
                Map<Figure, Double> figures =
                        stage == Stage.sink ? limits.sink(load, destination) : limits.endToEnd(load, destination);
                destination.requireSameAs(source);
                return figures;
            }
        }
        try (Warehouse destination = stage == Stage.mysql ? rig.newMySqlDestination() : rig.newDestination()) {
            Consumer<Launch> start = stage.readsFilledTopic()
                    ? launch -> route.startSink(launch, destination)
                    : launch -> route.startBoth(launch, destination);
            Map<Figure, Double> figures = Stopwatch.time(rig, load, start, launch -> destination.gauge(load));
            destination.requireSameAs(source);
            return figures;
        }
    }

    private Map<Figure, Double> timeSource(Route route) {
        return Stopwatch.time(
                rig, load, route::startSource, launch -> route.topic().gauge(load));
    }
}
