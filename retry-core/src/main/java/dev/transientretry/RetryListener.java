package dev.transientretry;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Is told what calls do. A listener that throws is logged and never changes the result. It is called on the thread
 * that finished the attempt, so it must be thread-safe and should not block.
 */
public interface RetryListener {

    /**
     * An attempt and what was decided after it.
     *
     * @param policy the policy's name
     * @param method {@code Class.method}, or {@code none} for a {@link Retrier}
     * @param attempt the attempt
     * @param duration how long the attempt ran
     * @param verdict {@code RETRY} if another attempt is to follow, {@code DONE} on success, else {@code ABORT}
     * @param nextWait the wait that follows; zero unless the verdict is {@code RETRY}
     */
    record AttemptEvent(
            String policy, String method, Attempt attempt, Duration duration, Verdict verdict, Duration nextWait) {}

    /**
     * The end of a call.
     *
     * @param policy the policy's name
     * @param method {@code Class.method}, or {@code none} for a {@link Retrier}
     * @param last the last attempt; its number is 0 if the {@code first} hook failed or the breaker was open
     * @param duration how long the call ran, waits included
     * @param outcome how it ended
     * @param fallback whether a fallback answers for it
     * @param evidence for {@link Outcome#UNSAFE}, what was seen
     */
    record EndEvent(
            String policy,
            String method,
            Attempt last,
            Duration duration,
            Outcome outcome,
            boolean fallback,
            @Nullable String evidence) {}

    /** Called after every attempt, before the wait. */
    default void onAttempt(AttemptEvent event) {}

    /** Called once for every call, before its fallback runs. */
    default void onEnd(EndEvent event) {}

    /**
     * Logs to the {@link System.Logger} {@code dev.transientretry}: retries at DEBUG, and give-ups at WARNING with a
     * rate limit. The starter adds one by itself.
     */
    static RetryListener logging() {
        return Engine.log();
    }
}
