package dev.continuo.e2e.soak;

import static org.assertj.core.api.Assertions.assertThat;

import dev.continuo.e2e.process.Command;
import dev.continuo.e2e.process.Scratch;
import dev.continuo.e2e.process.Tools;
import dev.continuo.e2e.soak.check.Checker;
import dev.continuo.e2e.soak.check.Injection;
import dev.continuo.e2e.soak.check.Violation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class SoakIT {
    private static final long SEED = 6;
    private static Broker broker;

    @BeforeAll
    static void startKafka() {
        broker = new Broker();
    }

    @AfterAll
    static void endKafka() {
        broker.close();
    }

    /** The number of bursts ends the run, so a slow machine gets the same faults. */
    private static Report run(Set<Fault> faults, Stream<Schedule.Burst> bursts, List<Path> overlay) {
        Options options = new Options(SEED, Duration.ofHours(1), Source.Native, Host.Processes, faults, 20);
        return Campaign.run(options, bursts, server -> new Processes(broker, server, overlay), new Journal(line -> {}));
    }

    @Test
    void overlappingFaultsLoseNothingSilently() {
        Set<Fault> faults = Set.of(Fault.KillSource, Fault.CrashDestination, Fault.RestoreBackup);
        Report report = run(faults, Schedule.of(SEED, faults).limit(2), List.of());

        assertThat(report.violations()).as(report::text).isEmpty();
        assertThat(report.history().faults()).extracting(Injection::kind).hasSize(5);
        assertThat(report.history().gaps()).anyMatch(gap -> gap.repair() != null);
        assertThat(Checker.owed(report.history())).isPositive();
    }

    @Test
    void withoutTheGuardTheCheckerFindsTheLoss() throws IOException {
        Schedule.Step step = new Schedule.Step(Fault.RecreateSlot, false, Duration.ZERO, Duration.ZERO, 0);
        Report report = run(
                Set.of(step.fault()),
                Stream.of(new Schedule.Burst(List.of(), true), new Schedule.Burst(List.of(step), true)),
                List.of(guardThatSeesNothing()));

        assertThat(report.history().gaps()).as(report::text).isEmpty();
        assertThat(report.violations())
                .as(report::text)
                .extracting(Violation::kind)
                .contains(Violation.Kind.Lost)
                .isSubsetOf(Violation.Kind.Lost, Violation.Kind.Differs);
    }

    /** The product's own class, compiled with an early answer in the two methods that look at the slot. */
    private static Path guardThatSeesNothing() throws IOException {
        String source = Files.readString(
                Tools.CHECKOUT.resolve("worker-image/src/main/java/dev/continuo/worker/postgres/source/Guard.java"));
        String blind = source.replaceFirst("static Verdict history\\([^{]*\\{", "$0 if (true) return new Continuous();")
                .replaceFirst("static Optional<Problem> slot\\([^{]*\\{", "$0 if (true) return Optional.empty();");
        assertThat(blind.split("if \\(true\\)", -1)).hasSize(3);
        Path classes = Scratch.folder("guard");
        Command.run(
                Tools.folder("jdk").resolve("bin/javac").toString(),
                "-cp",
                Tools.classpath("worker-image") + ":" + System.getProperty("java.class.path"),
                "-d",
                classes.toString(),
                Scratch.write(classes.resolve("Guard.java"), blind).toString());
        return classes;
    }
}
