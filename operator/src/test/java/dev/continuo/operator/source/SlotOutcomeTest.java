package dev.continuo.operator.source;

import static org.assertj.core.api.Assertions.assertThat;

import dev.continuo.api.CdcSource;
import dev.continuo.operator.Resources;
import dev.continuo.operator.database.SourceKind;
import dev.continuo.operator.deletion.Deletion;
import dev.continuo.operator.status.Observation;
import dev.continuo.protocol.Problem;
import dev.continuo.protocol.WorkerStatus;
import dev.continuo.protocol.WorkerStatus.State;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SlotOutcomeTest {
    private static final Duration TIMEOUT = Duration.ofMinutes(2);

    @ParameterizedTest
    @CsvSource({
        // policy, ever ran, abandoned, namespace ending, seconds passed, the worker (none: it must not be asked)
        "Delete, false, false, false, 0,   ,          SlotUnchecked",
        "Delete, false, false, true,  0,   ,          SlotUnchecked",
        "Delete, true,  false, false, 0,   CleanedUp, gone",
        "Delete, true,  false, false, 999, CleanedUp, gone",
        "Delete, true,  false, false, 119, Starting,  waits",
        "Delete, true,  false, false, 120, Starting,  SlotLeftBehind",
        "Delete, true,  true,  false, 0,   ,          SlotLeftBehind",
        "Delete, true,  false, true,  0,   ,          SlotLeftBehind",
        "Retain, true,  false, false, 0,   ,          SlotRetained"
    })
    void table(
            String policy,
            boolean everRan,
            boolean abandoned,
            boolean namespaceEnding,
            int seconds,
            State worker,
            String expected) {
        SlotOutcome outcome = SlotOutcome.of(
                Resources.source("shop", "deletionPolicy: {slot: " + policy + "}"),
                everRan,
                new Deletion(abandoned, namespaceEnding, Instant.EPOCH, TIMEOUT, Instant.ofEpochSecond(seconds)),
                () -> new Observation(
                        null,
                        1,
                        1,
                        List.of(new WorkerStatus("d", Objects.requireNonNull(worker), null, null, null, null)),
                        List.of(),
                        List.of()));
        assertThat(
                        outcome.waiting() != null
                                ? "waits"
                                : outcome.warning() != null ? outcome.warning().reason() : "gone")
                .isEqualTo(expected);
    }

    @Test
    void aMissingSecretIsNamedWhileWaitingAndAtTheEnd() {
        CdcSource source = Resources.source("shop", "postgres: {slot: s, publication: {name: P}}");
        IntFunction<SlotOutcome> after = seconds -> SlotOutcome.of(
                source,
                true,
                new Deletion(false, false, Instant.EPOCH, TIMEOUT, Instant.ofEpochSecond(seconds)),
                () -> Observation.noWorkers(Problem.transientFault("SecretMissing", "No Secret db.")));
        assertThat(after.apply(1).waiting().verdict().message())
                .contains("No Secret db.", "1970-01-01T00:02:00Z", "continuo.dev/abandon");
        assertThat(after.apply(120).warning().message())
                .contains("No Secret db.", "SELECT pg_drop_replication_slot('s'); DROP PUBLICATION IF EXISTS \"P\";");
    }

    @Test
    void aSlotThatMayBeAnothersIsNamedWithoutSqlAndACopyHasNone() {
        Deletion deletion = new Deletion(false, false, Instant.EPOCH, TIMEOUT, Instant.EPOCH);
        assertThat(SlotOutcome.of(Resources.source("shop", "postgres: {slot: s}"), false, deletion, Assertions::fail)
                        .warning()
                        .message())
                .contains("the slot s ")
                .doesNotContain("pg_drop");
        assertThat(SlotOutcome.of(Resources.source("shop", "mode: Copy"), true, deletion, Assertions::fail))
                .isEqualTo(new SlotOutcome(null, null));
    }

    @Test
    void theUsersOwnPublicationIsNotOfferedForDropping() {
        assertThat(SourceKind.of(Resources.source("shop", "postgres: {slot: s, publication: {create: Disabled}}"))
                        .leftovers()
                        .sql())
                .containsExactly("SELECT pg_drop_replication_slot('s');");
    }
}
