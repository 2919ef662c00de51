package dev.transientretry.spi;

import dev.transientretry.RetryContext;
import dev.transientretry.internal.scope.AttemptFuture;
import dev.transientretry.internal.scope.AttemptScope;
import dev.transientretry.internal.scope.CurrentAttempt;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Finds the attempt that code runs in, and takes it along to other threads. */
public final class AttemptBinding {

    private AttemptBinding() {}

    /** The attempt that this thread is in, if any. */
    public static @Nullable RetryContext current() {
        return CurrentAttempt.get();
    }

    /**
     * The attempt that a reactive subscription is part of.
     *
     * @param carried what the Reactor context holds under the key {@code RetryContext.class}
     */
    public static @Nullable RetryContext innermost(@Nullable RetryContext carried) {
        AttemptScope onThread = CurrentAttempt.get();
        AttemptScope inContext = AttemptScope.of(carried);
        // A blocking call made inside a reactive attempt is on the thread alone, and is the nearer of the two.
        return inContext == null || (onThread != null && onThread.isInside(inContext)) ? onThread : inContext;
    }

    /**
     * Puts this thread in an attempt, or in none.
     *
     * @return the attempt that it was in, to be bound again afterwards
     */
    public static @Nullable RetryContext bind(@Nullable RetryContext attempt) {
        return CurrentAttempt.bind(AttemptScope.of(attempt));
    }

    /** Runs the work in an attempt, or in none. */
    public static void run(@Nullable RetryContext attempt, Runnable work) {
        CurrentAttempt.run(AttemptScope.of(attempt), work);
    }

    /** A future with the same outcome, all of whose dependent stages run in the attempt. A cancel reaches the source. */
    public static <T extends @Nullable Object> CompletableFuture<T> carry(
            RetryContext attempt, CompletableFuture<T> source) {
        return attempt instanceof AttemptScope scope ? AttemptFuture.following(scope, source) : source;
    }
}
