package dev.continuo.e2e.soak;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class ScheduleTest {
    private static List<Schedule.Burst> bursts(long seed, Source source) {
        return Schedule.of(seed, source.faults()).limit(20).toList();
    }

    private static Options parse(String line) {
        return Options.parse(List.of(line.split(" ", -1)));
    }

    @ParameterizedTest
    @EnumSource(Source.class)
    void aSeedGivesEveryFaultAndNeverTwoOnOneTarget(Source source) {
        List<Schedule.Burst> bursts = bursts(1, source);
        assertThat(bursts).isEqualTo(bursts(1, source)).isNotEqualTo(bursts(2, source));
        assertThat(bursts.stream().flatMap(burst -> burst.steps().stream()).map(Schedule.Step::fault))
                .hasSameElementsAs(source.faults());
        bursts.forEach(burst ->
                assertThat(burst.steps()).map(step -> step.fault().target).doesNotHaveDuplicates());
    }

    @Test
    void aReportsCommandGivesTheSameOptions() {
        for (String line :
                List.of("--seed 5 --minutes 2 --on Kubernetes", "--minutes 60 --seed 0 --faults none --source MySQL")) {
            Options options = parse(line);
            assertThat(parse(options.command().replace("./dev soak ", ""))).isEqualTo(options);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --minutes 1                              | --seed needs a whole number
            --seed 1 --minutes 0                     | --minutes needs a whole number from 1 to 240, not '0'
            --seed 1 --minutes                       | --minutes needs
            --seed 1 --minutes 1 --hours 1           | no option '--hours'
            --seed 1 --minutes 1 --faults KillOperator | not 'KillOperator'
            --seed 2 --minutes 1 --faults DropSlot   | not 'DropSlot'
            """)
    void aWrongCommandLineIsNamed(String line, String message) {
        assertThatThrownBy(() -> parse(line)).hasMessageContaining(message);
    }
}
