package dev.continuo.e2e.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ResultsTest {
    private final Results earlier = results(
            run(Stage.repair, Contender.NATIVE, "a snapshot"),
            run(Stage.repair, Contender.NATIVE, "a repair"),
            run(Stage.sink, Contender.NATIVE, "100 changes"));

    @Test
    void aStageOfOneContenderMayHaveSeveralLoads() {
        Results merged = earlier.overlaidWith(results(run(Stage.sink, Contender.PEER, "100 changes")));
        assertThat(merged.loads(Stage.repair)).containsExactly("a snapshot", "a repair");
        assertThat(merged.contenders(Stage.sink)).containsExactly(Contender.NATIVE, Contender.PEER);
    }

    @Test
    void contendersOnDifferentLoadsAreNotCompared() {
        assertThatThrownBy(() -> earlier.overlaidWith(results(run(Stage.sink, Contender.PEER, "200 changes"))))
                .hasMessageContaining("sink have different loads");
    }

    private static Result run(Stage stage, Contender contender, String load) {
        return new Result(stage, contender, load, Map.of());
    }

    private static Results results(Result... runs) {
        return new Results(List.of(), List.of(runs));
    }
}
