package dev.continuo.worker.redis.sink;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class SendDeadlineTest {
    private static final Duration LONGEST = Duration.ofMillis(500);

    @Test
    void breaksOffASendThatHangsAndLeavesAnIdleConnectionAlone() throws InterruptedException {
        CompletableFuture<String> socket = new CompletableFuture<>();
        try (SendDeadline deadline = new SendDeadline(LONGEST, () -> socket.complete("closed"))) {
            assertThat(deadline.<String>during(() -> "sent")).isEqualTo("sent");
            Thread.sleep(2 * LONGEST.toMillis());
            assertThat(socket).isNotDone();

            assertThat(deadline.<String>during(socket.orTimeout(30, TimeUnit.SECONDS)::join))
                    .isEqualTo("closed");
        }
    }
}
