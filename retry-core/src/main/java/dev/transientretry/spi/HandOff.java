package dev.transientretry.spi;

import dev.transientretry.Task;
import dev.transientretry.internal.scope.AttemptScope;
import dev.transientretry.internal.scope.CurrentAttempt;
import dev.transientretry.internal.scope.EffectLog;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Work that an attempt gives to an executor. It is evidence until it has ended, since nobody knows what it will do. It runs in
 * the attempt, so whatever it did change stays on record.
 */
public final class HandOff {

    private final AttemptScope attempt;
    private final Effect effect;
    private final CountDownLatch ended = new CountDownLatch(1);
    private final LongConsumer awaitEnd = this::awaitEnd;
    private List<EffectLog> awaiting = List.of();
    private volatile @Nullable Thread runner;

    private HandOff(AttemptScope attempt) {
        this.attempt = attempt;
        this.effect = Effect.begin(attempt, "work that was handed to an executor, and has not ended", null);
    }

    /** Records work that this thread is about to hand over; null outside a retried call. */
    public static @Nullable HandOff begin() {
        AttemptScope current = CurrentAttempt.get();
        AttemptScope running = current == null ? null : current.running();
        return running == null ? null : new HandOff(running);
    }

    /** What to give the executor in place of the work. */
    public Runnable wrap(Runnable work) {
        if (work instanceof CompletableFuture.AsynchronousCompletionTask) {
            // It completes its future just before it ends, so the attempt may be judged in between.
            awaiting = attempt.logsFor(null);
            awaiting.forEach(log -> log.setEnding(awaitEnd, true));
        }
        return () -> run(() -> {
            work.run();
            return true;
        });
    }

    /** What to give the executor in place of the work. */
    public <T> Callable<T> wrap(Callable<T> work) {
        return () -> run(work::call);
    }

    /** The work has ended, or the executor has refused it. */
    public void end() {
        effect.handedOver();
        ended.countDown();
        awaiting.forEach(log -> log.setEnding(awaitEnd, false));
    }

    private <T, X extends Throwable> T run(Task<T, X> work) throws X {
        runner = Thread.currentThread();
        AttemptScope previous = CurrentAttempt.bind(attempt);
        try {
            return work.call();
        } finally {
            CurrentAttempt.bind(previous);
            end();
        }
    }

    private void awaitEnd(long deadline) {
        try {
            if (Thread.currentThread().equals(runner)) {
                // The attempt is being judged by a stage that depends on the work's future.
                end();
            } else if (runner != null) {
                boolean unused = ended.await(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
            }
        } catch (InterruptedException interrupt) {
            Thread.currentThread().interrupt();
        }
    }
}
