package dev.continuo.operator.user;

import static java.util.Objects.requireNonNull;

import dev.continuo.api.Api;
import dev.continuo.api.CredentialsKeys;
import dev.continuo.api.KafkaUserAcl;
import dev.continuo.api.OnCall;
import dev.continuo.operator.kubernetes.Secrets;
import dev.continuo.operator.spec.Periods;
import io.fabric8.kubernetes.api.model.Secret;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A user's password, and what its Secret remembers about it.
 *
 * @param origin a new one asks for a new password: the rotation annotation's value, or that it was supplied
 */
record Password(String value, String origin, Instant setAt) {
    static final String KEY = CredentialsKeys.STANDARD.password();

    private static final String ORIGIN = Api.GROUP + "/password-origin";
    private static final String SET_AT = Api.GROUP + "/password-set-at";
    private static final String SUPPLIED = "supplied";

    /** @param stored the user's own Secret */
    static Password choose(KafkaUserAcl user, @Nullable String supplied, @Nullable Secret stored, Instant now) {
        Password current = of(stored, now);
        if (supplied != null) {
            return current != null && current.value().equals(supplied)
                    ? new Password(supplied, SUPPLIED, current.setAt())
                    : new Password(supplied, SUPPLIED, now);
        }
        String token = OnCall.ROTATE.valueOn(user);
        String origin = token == null ? "random" : "random " + token;
        String every = user.getSpec().authentication().rotateEvery();
        // Removing the annotation, as a GitOps tool may, is no request.
        boolean keep = current != null
                && (token == null
                        ? !current.origin().equals(SUPPLIED)
                        : current.origin().equals(origin))
                && (every == null || now.minus(Periods.parse(every)).isBefore(current.setAt()));
        return keep ? requireNonNull(current) : new Password(Secrets.newPassword(), origin, now);
    }

    private static @Nullable Password of(@Nullable Secret stored, Instant now) {
        String value = Secrets.text(stored, KEY);
        if (stored == null || value.isEmpty()) {
            return null;
        }
        Map<String, String> notes = stored.getMetadata().getAnnotations();
        String origin = notes.getOrDefault(ORIGIN, "random");
        try {
            return new Password(value, origin, Instant.parse(notes.getOrDefault(SET_AT, "")));
        } catch (DateTimeParseException edited) {
            return new Password(value, origin, now);
        }
    }

    Map<String, String> annotations() {
        return new TreeMap<>(Map.of(ORIGIN, origin, SET_AT, setAt.toString()));
    }

    @Override
    public String toString() {
        return "a password set at " + setAt;
    }
}
