package dev.transientretry.internal.engine;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.transientretry.Attempt;
import dev.transientretry.Backoff;
import dev.transientretry.Fault;
import dev.transientretry.Outcome;
import dev.transientretry.RetryContext;
import dev.transientretry.RetryPolicy;
import dev.transientretry.test.VirtualTime;
import java.net.ConnectException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The decisions about a call that is taken up again after it was stored. */
class StoredCallTest {

    final List<String> seen = new ArrayList<>();
    final RetryPolicy schedule = RetryPolicy.builder()
            .maxAttempts(3)
            .timeout(ofSeconds(100))
            .backoff(Backoff.linear(ofSeconds(1)))
            .clock(new VirtualTime())
            .build();

    Call failingCall() {
        return new RetrySite(schedule, "m", RetryRuntime.shared())
                .newCall(
                        () -> {
                            RetryContext context = RetryContext.current();
                            seen.add(context.attempt() + " " + context.idempotencyKey());
                            throw new ConnectException();
                        },
                        null);
    }

    static Decision retryAfter(long seconds) {
        return Decision.retryAfter(ofSeconds(seconds).toNanos());
    }

    @Test
    void theScheduleStartsAfreshWhateverWasTriedInMemory() {
        Attempt last = new Attempt(7, ofSeconds(500), null, new ConnectException(), Fault.notExecuted());
        Call call = failingCall();
        assertThat(call.adopt(last)).isEqualTo(retryAfter(1));
        assertThat(call.attempts()).isEqualTo(7);
        assertThat(seen).isEmpty();
    }

    @Test
    void aReplayContinuesTheAttemptNumberTheKeyAndTheSeries() {
        assertThat(failingCall().replay(7, 0, "key", Duration.ZERO)).isEqualTo(retryAfter(2));
        assertThat(failingCall().replay(8, 1, "key", Duration.ZERO)).isEqualTo(retryAfter(3));
        assertThat(failingCall().replay(9, 2, "key", Duration.ZERO).outcome()).isEqualTo(Outcome.EXHAUSTED);
        assertThat(seen).containsExactly("8 key", "9 key", "10 key");
    }

    @Test
    void theTimeoutCountsFromWhenTheCallWasStored() {
        assertThat(failingCall().replay(1, 0, "key", ofSeconds(98))).isEqualTo(retryAfter(2));
        assertThat(failingCall().replay(1, 0, "key", ofSeconds(99)).outcome()).isEqualTo(Outcome.TIMEOUT);
    }

    @Test
    void aNewCallGetsAReplayWhateverItsScheduleAllowsUnlessThatWouldBeTooLate() {
        Attempt permanent = new Attempt(1, Duration.ZERO, null, new IllegalStateException(), Fault.permanent());
        Attempt late = new Attempt(
                1,
                Duration.ZERO,
                null,
                new ConnectException(),
                Fault.notExecuted().withRetryAfter(ofSeconds(101)));

        assertThat(failingCall().adopt(permanent)).isEqualTo(retryAfter(0));
        assertThat(failingCall().adopt(late).outcome()).isEqualTo(Outcome.TIMEOUT);
    }

    @Test
    void aReplayThatWouldEndItsCallDuringAShutdownDoesNotCount() {
        assertThat(failingCall().replay(9, 2, "key", Duration.ZERO).duringShutdown())
                .isEqualTo(new Decision(null, 0, false));
        assertThat(retryAfter(2).duringShutdown()).isEqualTo(retryAfter(2));
        assertThat(Decision.FIRST_SUCCESS.duringShutdown().succeeded()).isTrue();
    }
}
