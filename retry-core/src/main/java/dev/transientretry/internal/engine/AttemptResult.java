package dev.transientretry.internal.engine;

import org.jspecify.annotations.Nullable;

/**
 * How one run of a task came out, before anything has judged it.
 *
 * @param interruptedByTimeout whether a timeout interrupted the task, which may have made it throw
 * @param injected whether a test's fault injector failed the attempt, so that the task never ran
 */
record AttemptResult(
        @Nullable Object value, @Nullable Throwable failure, boolean interruptedByTimeout, boolean injected) {

    AttemptResult(@Nullable Object value, @Nullable Throwable failure) {
        this(value, failure, false, false);
    }

    static AttemptResult failed(Throwable failure) {
        return new AttemptResult(null, failure);
    }
}
