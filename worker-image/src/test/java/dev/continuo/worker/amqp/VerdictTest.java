package dev.continuo.worker.amqp;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.qpid.protonj2.client.DeliveryState;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class VerdictTest {
    private static String name(Verdict verdict) {
        return verdict instanceof Verdict.Wait wait
                ? wait.problem().reason()
                : verdict.getClass().getSimpleName();
    }

    @ParameterizedTest
    @CsvSource({
        "amqp:resource-limit-exceeded, AddressFull, AddressFull",
        "amqp:unauthorized-access, PrivilegeMissing, PrivilegeMissing",
        "amqp:resource-deleted, AddressMissing, AddressMissing",
        "amqp:internal-error, AddressRefused, AddressRefused",
        "amqp:link:message-size-exceeded, Bad, Bad",
        "amqp:decode-error, Bad, AddressRefused"
    })
    void onlyAFaultOfTheMessageMakesItBad(String condition, String rejected, String linkClosed) {
        Verdict verdict = Verdict.of("orders", DeliveryState.rejected(condition, "a secret value"));
        assertThat(name(verdict)).isEqualTo(rejected);
        assertThat(verdict.toString()).contains("orders", condition).doesNotContain("secret");
        assertThat(name(Verdict.ofClosedLink("orders", condition))).isEqualTo(linkClosed);
    }

    @Test
    void aSettlementWithoutAnOutcomeAcceptsNothing() {
        assertThat(Verdict.of("orders", null)).isEqualTo(new Verdict.Again());
    }
}
