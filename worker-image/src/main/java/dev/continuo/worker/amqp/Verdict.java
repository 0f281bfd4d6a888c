package dev.continuo.worker.amqp;

import static java.util.Objects.requireNonNullElse;

import dev.continuo.protocol.Problem;
import java.util.Set;
import org.apache.qpid.protonj2.client.DeliveryState;
import org.apache.qpid.protonj2.client.Modified;
import org.apache.qpid.protonj2.client.Rejected;
import org.jspecify.annotations.Nullable;

/** What the broker's answer means for a message. Only the condition is shown, since a description can quote a row. */
sealed interface Verdict {
    String NO_CONDITION = "no condition";
    String NO_CREDIT = "NoCredit";
    String FULL = "AddressFull";
    Set<String> WITHOUT_ROOM = Set.of(NO_CREDIT, FULL);
    String TOO_LARGE = "amqp:link:message-size-exceeded";

    record Accepted() implements Verdict {}

    /** The broker did not take it, and finds no fault with it. */
    record Again() implements Verdict {}

    /** @param why a clause */
    record Bad(String why) implements Verdict {}

    /** No message would fare better at this address now, so none becomes a dead letter. */
    record Wait(Problem problem) implements Verdict {}

    /** @param outcome null where the broker settled without one, which accepts nothing */
    static Verdict of(String address, @Nullable DeliveryState outcome) {
        if (outcome != null && outcome.isAccepted()) {
            return new Accepted();
        }
        if (outcome instanceof Rejected rejected) {
            String condition = requireNonNullElse(rejected.getCondition(), NO_CONDITION);
            return of(address, condition, new Bad("the broker rejected it at " + address + " with " + condition));
        }
        return outcome instanceof Modified modified && modified.isUndeliverableHere()
                ? new Bad("the broker marked it as undeliverable at " + address)
                : new Again();
    }

    static Verdict ofClosedLink(String address, @Nullable String condition) {
        String said = requireNonNullElse(condition, NO_CONDITION);
        return of(
                address,
                said,
                waiting("AddressRefused", "closed the link to " + address + " with " + said, "See its log."));
    }

    private static Verdict of(String address, String condition, Verdict otherwise) {
        String seen = "answered " + condition + " for " + address;
        return switch (condition) {
            case TOO_LARGE -> new Bad("it is larger than the broker takes at " + address + " (" + condition + ")");
            case "amqp:resource-limit-exceeded", "amqp:link:transfer-limit-exceeded" ->
                waiting(FULL, seen, "Consume its messages, or raise its limit.");
            case "amqp:unauthorized-access" ->
                waiting(
                        "PrivilegeMissing",
                        seen,
                        "Let the sink's user send there, and make the address if it is missing.");
            case "amqp:not-found", "amqp:resource-deleted" ->
                waiting("AddressMissing", seen, "Make the address, and check amqp.addressType.");
            case "amqp:internal-error", "amqp:resource-locked", "amqp:illegal-state" ->
                waiting("AddressRefused", seen, "See its log.");
            default -> otherwise;
        };
    }

    static Wait noCredit(String address) {
        return waiting(
                NO_CREDIT,
                "gives too little credit to send to " + address,
                "The address or the broker's disk is likely full: consume its messages, or raise its limit.");
    }

    static Wait keepsDeclining(String address) {
        return waiting(
                "MessageDeclined",
                "keeps releasing or modifying a message for " + address + ", and does not accept it",
                "Check that the address has a queue or subscription with room.");
    }

    private static Wait waiting(String reason, String seen, String remedy) {
        return new Wait(Problem.blocked(
                reason, "The broker " + seen + ". Nothing is lost, and the sink keeps trying. " + remedy));
    }
}
