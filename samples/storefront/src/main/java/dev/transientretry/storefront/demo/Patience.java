package dev.transientretry.storefront.demo;

import dev.transientretry.Backoff;
import dev.transientretry.Idempotent;
import dev.transientretry.Retrier;
import dev.transientretry.RetryPolicy;
import java.time.Duration;
import java.util.function.BooleanSupplier;

/** Lets a scene wait for what happens on other threads. */
final class Patience {

    private static final RetryPolicy POLLING = RetryPolicy.builder()
            .retryOnResult(Boolean.FALSE::equals)
            .idempotent(Idempotent.TRUE)
            .maxAttempts(RetryPolicy.UNLIMITED)
            .backoff(Backoff.constant(Duration.ofMillis(20)))
            .timeout(Duration.ofMinutes(1))
            .build();

    private Patience() {}

    /** Returns when the condition holds, or after a minute. */
    static void await(BooleanSupplier condition) {
        Retrier.of(POLLING).call(condition::getAsBoolean);
    }
}
