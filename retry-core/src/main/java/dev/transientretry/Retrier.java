package dev.transientretry;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * Runs work under a policy. It is thread-safe and holds the retry budget and the breaker, so make one for each dependency and keep it.
 *
 * <p>On giving up it throws the last failure itself, or returns the last result, unless the policy wraps.
 */
public interface Retrier {

    /** A retrier with a budget of its own. */
    static Retrier of(RetryPolicy policy) {
        return Engine.retrier(policy);
    }

    /** The policy that new calls run under. */
    RetryPolicy policy();

    /** Runs the task on this thread, which also does the waiting. Checked exceptions pass through with their type. */
    <T extends @Nullable Object, X extends Throwable> T call(Task<T, X> task) throws X;

    /** As {@link #call}, for work with no result. */
    @SuppressWarnings("NullAway") // It does not follow nullness through type arguments.
    default <X extends Throwable> void run(VoidTask<X> task) throws X {
        this.<@Nullable Object, X>call(Engine.task(task));
    }

    /**
     * Starts the first attempt on this thread and later ones on an executor. A waiting call holds no thread. This
     * method does not throw: every failure completes the future. Cancelling the future ends the wait and cancels the
     * running attempt.
     */
    <T extends @Nullable Object> CompletableFuture<T> callAsync(Task<? extends CompletionStage<T>, ?> task);
}
