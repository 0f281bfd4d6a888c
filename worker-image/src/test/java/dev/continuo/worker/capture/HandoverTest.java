package dev.continuo.worker.capture;

import static org.assertj.core.api.Assertions.assertThat;

import dev.continuo.protocol.Outcome.Phase;
import dev.continuo.protocol.Requests;
import dev.continuo.worker.capture.Handover.Step;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HandoverTest {
    /** It drained the server a at version 8, and its deadline is 100. */
    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            it drains until the deadline            | Draining | plain  | a | 8 | 100 | Draining | Complete
            and then gives up                       | Draining | plain  | a | 8 | 101 | Lifting  | Failed
            resume does not cut draining short      | Draining | resume | a | 9 | 0   | Draining | Complete
            an abort ends draining                  | Draining | abort  | a | 8 | 0   | Lifting  | Aborted
            once drained it has no deadline         | Drained  | plain  | a | 8 | 999 | Drained  | Complete
            an upgrade in place needs no word       | Drained  | plain  | a | 9 | 0   | Resuming | Complete
            another server waits                    | Drained  | plain  | b | 9 | 0   | Drained  | Complete
            until it is accepted                    | Drained  | resume | b | 8 | 0   | Resuming | Complete
            a request that is absent is no abort    | Drained  | absent | b | 9 | 0   | Drained  | Complete
            an abort ends the wait                  | Drained  | abort  | b | 9 | 0   | Lifting  | Aborted
            resuming ends only by a comparison      | Resuming | resume | b | 9 | 999 | Resuming | Complete
            lifting never goes back                 | Lifting  | resume | a | 9 | 999 | Lifting  | Complete
            """)
    void takesItsNextStep(
            String name, Step step, String request, String id, String version, long now, Step next, Phase ending) {
        Handover handover = new Handover(1, "move", true, step, 100, server("a", "8"), Phase.Complete);
        Requests.Upgrade upgrade = request.equals("absent")
                ? null
                : new Requests.Upgrade(
                        "move", Requests.Fence.Triggers, 1, request.equals("resume"), false, request.equals("abort"));
        assertThat(handover.next(upgrade, handover.recognise(server(id, version), true), now))
                .isEqualTo(new Handover(1, "move", true, next, 100, server("a", "8"), ending));
    }

    @Test
    void aServerWithoutTheDrainedLogIsAnotherWhateverItsId() {
        Handover handover = new Handover(1, "move", true, Step.Drained, 100, server("a", "8"), Phase.Complete);
        assertThat(handover.recognise(server("a", "9"), false)).isEqualTo(Handover.Found.Another);
    }

    @Test
    void aPatchWhileDrainingIsNotTakenForTheUpgrade() {
        Handover draining = new Handover(1, "move", true, Step.Draining, 100, server("a", "8"), Phase.Complete);
        assertThat(draining.drainedOn(server("a", "8.1")).recognise(server("a", "8.1"), true))
                .isEqualTo(Handover.Found.Same);
    }

    private static Database.Server server(String id, String version) {
        return new Database.Server("mysql", "shop", id, version);
    }
}
