package dev.transientretry;

import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One-line loops with a constant delay, for tests, scripts and start-up code. They have no retry budget. */
public final class Retries {

    private Retries() {}

    /**
     * Runs the task until it succeeds, whatever it throws.
     *
     * @throws TransientFaultException at the timeout
     */
    public static <T extends @Nullable Object, X extends Throwable> T whileUnsuccessful(
            Task<T, X> task, Duration delay, Duration timeout) throws X {
        return whileUnsuccessful(task).delay(delay).timeout(timeout).call();
    }

    /**
     * Runs the task until it fails.
     *
     * @return that failure
     * @throws TransientFaultException at the timeout
     */
    public static <X extends Throwable> Throwable whileSuccessful(VoidTask<X> task, Duration delay, Duration timeout)
            throws X {
        return whileSuccessful(task).delay(delay).timeout(timeout).call();
    }

    /** As {@link #whileUnsuccessful(Task, Duration, Duration)}, with more to set. */
    public static <T extends @Nullable Object, X extends Throwable> Loop<T, X> whileUnsuccessful(Task<T, X> task) {
        return new Loop<>(policy ->
                Retrier.of(policy.arbiter(Arbiter.unsuccessful()).build()).call(task));
    }

    /** As {@link #whileSuccessful(VoidTask, Duration, Duration)}, with more to set. */
    public static <X extends Throwable> Loop<Throwable, X> whileSuccessful(VoidTask<X> task) {
        return new Loop<Throwable, X>(policy -> {
            AtomicReference<@Nullable Throwable> awaited = new AtomicReference<>();
            policy.arbiter(attempt -> {
                // The loop's own hard timeout is a limit, not the failure that it waits for.
                if (attempt.failure() instanceof AttemptTimeoutException) {
                    return Verdict.RETRY;
                }
                awaited.set(attempt.failure());
                return Arbiter.successful().judge(attempt);
            });
            try {
                Retrier.of(policy.build()).run(task);
            } catch (Throwable failure) {
                if (failure.equals(awaited.get())) {
                    return failure;
                }
                throw failure;
            }
            throw new CancellationException("Interrupted while the task was still succeeding");
        });
    }

    private interface Body<T extends @Nullable Object, X extends Throwable> {
        T run(RetryPolicy.Builder policy) throws X;
    }

    /**
     * A loop being set up. By default it waits 200 ms between attempts and has no limit. Not thread-safe.
     *
     * @param <T> what the loop returns
     * @param <X> the task's checked exception, thrown if the loop is interrupted or stopped
     */
    public static final class Loop<T extends @Nullable Object, X extends Throwable> {

        private final Body<T, X> body;
        private final RetryPolicy.Builder policy = RetryPolicy.builder()
                .unlimitedAttempts()
                .backoff(Backoff.constant(RetryPolicy.DEFAULT_DELAY))
                .budget(null)
                // Naming every failure retries those of unknown operations too.
                .retryOn(Throwable.class)
                .wrapOnGiveUp(true);

        private Loop(Body<T, X> body) {
            this.body = body;
        }

        /** The wait between attempts. */
        public Loop<T, X> delay(Duration delay) {
            policy.backoff(Backoff.constant(delay));
            return this;
        }

        /** No attempt starts after this time. */
        public Loop<T, X> timeout(Duration timeout) {
            policy.timeout(timeout);
            return this;
        }

        /** As {@link #timeout}, and the running attempt is interrupted. */
        public Loop<T, X> hardTimeout(Duration timeout) {
            policy.hardTimeout(timeout);
            return this;
        }

        /** Attempts in all, the first included. */
        public Loop<T, X> maxAttempts(int attempts) {
            policy.maxAttempts(attempts);
            return this;
        }

        /** Adds a listener. */
        public Loop<T, X> listener(RetryListener listener) {
            policy.listener(listener);
            return this;
        }

        /** Sets anything else that a policy has, such as its clock. */
        public Loop<T, X> policy(Consumer<RetryPolicy.Builder> settings) {
            settings.accept(policy);
            return this;
        }

        /**
         * Runs the loop.
         *
         * @throws TransientFaultException at a limit
         */
        public T call() throws X {
            return body.run(policy.build().toBuilder());
        }
    }
}
