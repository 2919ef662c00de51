package dev.transientretry;

import java.time.Duration;
import java.util.Optional;

/** The call that the current code is an attempt of. Thread-safe, so it can be handed to other threads. */
public interface RetryContext {

    /**
     * The innermost call on this thread.
     *
     * @throws IllegalStateException outside a retried call
     */
    static RetryContext current() {
        RetryContext attempt = Engine.currentAttempt();
        if (attempt == null) {
            throw new IllegalStateException("No retried call is running on this thread. Use RetryContext.current() in"
                    + " the body of a @TransientRetry method or a Retrier's task, and hand the context to other"
                    + " threads yourself. A call from the same object does not pass through the proxy.");
        }
        return attempt;
    }

    /** The number of this attempt, from 1. */
    int attempt();

    /** The time left until the nearest timeout of this attempt, its call or an enclosing call; empty if none is set. */
    Optional<Duration> remaining();

    /** A random string that is the same for all attempts of this call, stored ones too, and for no other call. */
    String idempotencyKey();

    /**
     * Reports an effect that cannot be seen from outside, such as a message sent. After it, this attempt is repeated
     * only if the call is declared idempotent.
     *
     * @param description words for the log; they should hold no secret
     * @throws java.util.concurrent.CancellationException if this attempt timed out and has been retried meanwhile
     */
    default void recordEffect(String description) {
        Engine.recordEffect(this, description);
    }
}
