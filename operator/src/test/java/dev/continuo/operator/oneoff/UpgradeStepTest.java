package dev.continuo.operator.oneoff;

import static dev.continuo.operator.oneoff.Targets.NO_SOURCE;
import static dev.continuo.operator.oneoff.Targets.OUTAGE;
import static dev.continuo.operator.oneoff.Targets.PASSWORD;
import static dev.continuo.operator.oneoff.Targets.STARTING;
import static dev.continuo.operator.oneoff.Targets.STREAMING;
import static dev.continuo.operator.oneoff.Targets.source;
import static dev.continuo.operator.oneoff.Targets.summary;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.continuo.api.CdcSource;
import dev.continuo.api.CdcUpgrade;
import dev.continuo.api.SourceStatus;
import dev.continuo.operator.Resources;
import dev.continuo.protocol.Outcome;
import dev.continuo.protocol.Outcome.Kind;
import dev.continuo.protocol.Outcome.Phase;
import dev.continuo.protocol.Requests;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class UpgradeStepTest {
    private static final Instant CREATED = Instant.parse("2026-01-01T00:00:00Z");
    private static final Instant DELETED = CREATED.plusSeconds(60);
    private static final Target DRAINING = says(Phase.Running, "Draining", "LIFT");
    private static final Target DRAINED = says(Phase.Drained, "Drained", "LIFT");
    private static final Target COMPLETE = says(Phase.Complete, "Complete");
    private static final Target CHECKED = says(Phase.Checked, "PreflightPassed");

    private final CdcUpgrade upgrade = Resources.upgrade("up", "{}");

    private static Target says(Phase phase, String reason, String... sql) {
        return source(
                STREAMING,
                Outcome.of(Kind.Upgrade, "up", phase, reason, "Upgrade now.").withSql(List.of(sql)));
    }

    private static Target abortedAt(Instant when) {
        return source(
                STREAMING,
                new Outcome(
                        Kind.Upgrade,
                        "up",
                        Phase.Aborted,
                        "Aborted",
                        "",
                        List.of(),
                        List.of(),
                        when.toString(),
                        List.of()));
    }

    private static String look(CdcUpgrade upgrade, Target source, Instant now) {
        UpgradeStep step = new UpgradeStep(upgrade, source, now);
        upgrade.setStatus(step.status(step.progress()));
        return summary(upgrade.getStatus())
                + (upgrade.getStatus().requiredSql() == null
                        ? ""
                        : " " + upgrade.getStatus().requiredSql())
                + (upgrade.hasFinished() ? ", finished" : "");
    }

    private String message() {
        return upgrade.getStatus().conditions().get(0).getMessage();
    }

    private void delete() {
        upgrade.getMetadata().setDeletionTimestamp(DELETED.toString());
    }

    static Stream<Arguments> table() {
        return Stream.of(
                arguments("no source", List.of(NO_SOURCE), "SourceMissing: Reconciling"),
                arguments("a stalled source", List.of(source(PASSWORD)), "WaitingForWorker: Stalled"),
                arguments(
                        "preflight fails",
                        List.of(says(Phase.Blocked, "PrivilegeMissing", "GRANT")),
                        "PrivilegeMissing: Stalled [GRANT]"),
                arguments("a check that is no longer asked for", List.of(CHECKED), "WaitingForWorker: Reconciling"),
                arguments("draining", List.of(DRAINING), "Draining: Reconciling [LIFT]"),
                arguments("drained", List.of(DRAINED), "Drained: Reconciling Drained [LIFT]"),
                arguments(
                        "the worker restarts",
                        List.of(DRAINED, source(STARTING)),
                        "WaitingForWorker: Reconciling Drained [LIFT]"),
                arguments("the source goes", List.of(DRAINED, NO_SOURCE), "SourceMissing: Reconciling [LIFT]"),
                arguments(
                        "a bad restore",
                        List.of(DRAINED, says(Phase.Blocked, "CopyDiffers", "LIFT")),
                        "CopyDiffers: Stalled Drained [LIFT]"),
                arguments("complete", List.of(DRAINED, COMPLETE), "Complete: Ready Drained Complete, finished"),
                arguments("a stored outcome drains nothing", List.of(COMPLETE), "Complete: Ready Complete, finished"),
                arguments(
                        "too slow",
                        List.of(DRAINING, says(Phase.Failed, "DrainTimeout")),
                        "DrainTimeout: Stalled, finished"),
                arguments("an earlier resource's abort", List.of(abortedAt(DELETED)), "WaitingForWorker: Reconciling"));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource
    void table(String name, List<Target> looks, String expected) {
        assertThat(looks.stream().map(source -> look(upgrade, source, CREATED)).toList())
                .as(name)
                .endsWith(expected);
    }

    @Test
    void aPassedPreflightIsReadyAndNotComplete() {
        assertThat(look(Resources.upgrade("up", "preflightOnly: true"), CHECKED, CREATED))
                .isEqualTo("PreflightPassed: Ready");
    }

    @Test
    void theSourcesOwnProblemIsQuoted() {
        look(upgrade, source(OUTAGE), CREATED);
        assertThat(message()).endsWith("The CdcSource shop is DatabaseUnreachable: Its own words.");
        look(upgrade, source(OUTAGE, DRAINED.sighting().outcomes().get(0)), CREATED);
        assertThat(message()).isEqualTo("Upgrade now. The CdcSource shop is DatabaseUnreachable: Its own words.");
    }

    @Test
    void aDeletionWaitsForAnAbortOfItsOwn() {
        look(upgrade, DRAINED, CREATED);
        delete();
        assertThat(look(upgrade, DRAINED, DELETED)).isEqualTo("Aborting: Reconciling [LIFT]");
        assertThat(message()).contains("continuo.dev/abandon").doesNotContain("Upgrade now");
        assertThat(look(upgrade, source(PASSWORD), DELETED)).isEqualTo("Aborting: Stalled [LIFT]");
        assertThat(message()).contains("AuthenticationFailed");
        assertThat(look(upgrade, abortedAt(CREATED.minusSeconds(5)), DELETED.plusSeconds(999)))
                .isEqualTo("Aborting: Reconciling [LIFT]");
        assertThat(look(upgrade, abortedAt(DELETED), DELETED)).isEqualTo("Aborted: Reconciling, finished");
    }

    @Test
    void anEarlierAbortServesForOneThatNeverBeganOnceTheWorkerHasHadTime() {
        Target earlier = abortedAt(CREATED.minusSeconds(5));
        delete();
        assertThat(look(upgrade, earlier, DELETED)).isEqualTo("Aborting: Reconciling");
        assertThat(look(upgrade, earlier, DELETED.plusSeconds(11))).endsWith("finished");
    }

    @Test
    void aDeletionGoesWithoutAnAbortOnlyWhereNoneCanComeOrOnRequest() {
        assertThat(new UpgradeStep(upgrade, NO_SOURCE, DELETED).warning("Gone."))
                .isNull();
        look(upgrade, DRAINED, CREATED);
        delete();
        assertThat(new UpgradeStep(upgrade, source(OUTAGE), DELETED).whyNoAbort())
                .isNull();
        assertThat(new UpgradeStep(upgrade, NO_SOURCE, DELETED).whyNoAbort()).contains("gone");

        CdcSource unstarted = Resources.source("shop", "{}");
        Target podless = new Target("CdcSource", "shop", unstarted, new Sighting(OUTAGE, 0, Requests.NONE, List.of()));
        unstarted.setStatus(Resources.parse("observedGeneration: 1", SourceStatus.class));
        assertThat(new UpgradeStep(upgrade, podless, DELETED).whyNoAbort()).contains("never had a worker");
        unstarted.setStatus(Resources.parse("schemaTopic: s", SourceStatus.class));
        assertThat(new UpgradeStep(upgrade, podless, DELETED).whyNoAbort()).isNull();

        upgrade.getMetadata().setAnnotations(Map.of("continuo.dev/abandon", "true"));
        UpgradeStep step = new UpgradeStep(upgrade, source(OUTAGE), DELETED);
        assertThat(step.warning(step.whyNoAbort())).contains("LIFT", "abandon");
    }
}
