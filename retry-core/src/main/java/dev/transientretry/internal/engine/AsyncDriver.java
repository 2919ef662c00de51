package dev.transientretry.internal.engine;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.transientretry.OnTimeout;
import dev.transientretry.Task;
import dev.transientretry.internal.fault.Results;
import dev.transientretry.internal.scope.AttemptScope;
import dev.transientretry.internal.scope.CurrentAttempt;
import dev.transientretry.internal.scope.Handles;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The loop of every call that does not block: futures, publishers and coroutines. A subclass says only how to follow
 * what the task returned and how to deliver the end.
 *
 * <p>The call is always in one phase, an attempt or a wait. Completion, timeout and cancel race to claim that
 * phase, and the one winner carries the call on, so it ends exactly once and needs no lock.
 */
public abstract class AsyncDriver {

    private static final VarHandle CLAIMED =
            Handles.field(MethodHandles.lookup(), InFlight.class, "claimed", boolean.class);

    private final Call call;
    private final CallerContext context;
    private volatile @Nullable Object phase;
    private volatile boolean cancelled;

    /** A driver whose later attempts, listeners and fallback run in {@code context}. */
    protected AsyncDriver(Call call, CallerContext context) {
        this.call = call;
        this.context = context;
    }

    /** Follows what an attempt returned, and reports its end to the running. It may throw, which fails the attempt. */
    protected abstract void follow(Object source, RunningAttempt running);

    /** Delivers the end of the call: a failure, or else a result. It is not called after a cancel. */
    protected abstract void deliver(@Nullable Object result, @Nullable Throwable failure);

    /** Delivers whatever the fallback's return value comes to. */
    protected abstract void deliverFallback(Object source);

    /** Makes the first attempt, on this thread. */
    public final void start() {
        attemptOrFinish(call.begin());
    }

    /** Ends the wait or cancels the running attempt. The call then ends with nothing delivered. */
    public final void cancel() {
        cancelled = true;
        Object current = phase;
        if (current instanceof Wait wait) {
            wait.cancel();
        } else if (current instanceof InFlight running && !running.claimed) {
            running.abort(new CancellationException("The caller cancelled"));
        }
        onCancel();
    }

    /** Cancels whatever goes on after the call has ended, such as a fallback. It may be called more than once. */
    protected void onCancel() {}

    /** Whether the caller has cancelled. */
    protected final boolean isCancelled() {
        return cancelled;
    }

    /** Goes on from a task that has returned its source, or has thrown. */
    final void resume(AttemptResult returned) {
        if (returned.failure() != null) {
            settle(returned);
            return;
        }
        InFlight running = new InFlight(call.scope());
        phase = running;
        if (call.plan.stopsAttempts()) {
            RetryRuntime runtime = call.plan.site.runtime;
            running.timer = runtime.schedule(
                    () -> dispatch(runtime.timeouts, ran -> running.abort(null)), call.time.leftOfAttempt());
        }
        if (call.policy().hedge() == null) {
            followOrFail(returned, running);
        } else {
            Race.run(
                    call,
                    running,
                    first -> followOrFail(returned, first),
                    copy -> asCaller(() -> followOrFail(AttemptRunner.invoke(call, copy.scope()), copy)));
        }
        if (cancelled) {
            cancel();
        }
    }

    private void followOrFail(AttemptResult returned, RunningAttempt running) {
        try {
            if (returned.failure() != null) {
                running.complete(null, returned.failure());
            } else {
                follow(
                        requireNonNull(returned.value(), "The attempt returned null in place of a future or publisher"),
                        running);
            }
        } catch (Throwable failure) {
            running.complete(null, failure);
        }
    }

    private void attemptOrFinish(Decision next) {
        if (next.goesOn()) {
            // The timer is armed once the task has returned, so two attempts of a task that blocks never overlap.
            resume(call.attempt(OnTimeout.INTERRUPT));
        } else {
            finish(next);
        }
    }

    private void settle(AttemptResult result) {
        if (call.isPlainSuccess(result)) {
            goOn(call.settle(result));
        } else {
            asCaller(() -> goOn(call.settle(result)));
        }
    }

    private void goOn(Decision next) {
        if (!next.goesOn()) {
            finish(next);
            return;
        }
        long nanos = next.waitNanos();
        Wait wait = new Wait(call.plan.site.runtime) {
            @Override
            void onEnd(boolean passed) {
                if (cancelled) {
                    afterWait(nanos, false);
                } else {
                    dispatch(
                            requireNonNullElse(call.operation().executor(), call.plan.site.runtime.attempts),
                            ran -> afterWait(nanos, passed && ran));
                }
            }

            @Override
            void onDue() {
                dispatch(
                        requireNonNullElse(call.operation().executor(), call.plan.site.runtime.afterWaking),
                        ran -> afterWait(nanos, ran));
            }
        };
        call.time.beginStep();
        call.plan.site.waiting.increment();
        phase = wait;
        if (cancelled) {
            wait.cancel();
        }
        wait.startOn(call.plan.site.runtime.waker, call.plan.clock, nanos);
    }

    private void afterWait(long nanos, boolean passed) {
        call.plan.site.waiting.decrement();
        asCaller(() -> attemptOrFinish(call.endWait(nanos, passed && !cancelled)));
    }

    private void finish(Decision decision) {
        boolean wanted = !cancelled;
        CallFinisher.Reply reply = CallFinisher.finish(call, decision, wanted);
        Task<?, ?> fallback = reply.fallback();
        if (fallback != null) {
            try {
                deliverFallback(requireNonNull(fallback.call(), "The fallback returned null"));
            } catch (Throwable failure) {
                deliver(null, failure);
            }
        } else if (wanted) {
            deliver(reply.result(), reply.failure());
        }
    }

    /** What follows an attempt is the caller's work, and so part of any attempt that the caller is in. */
    private void asCaller(Runnable work) {
        context.run(() -> CurrentAttempt.run(call.enclosing, work));
    }

    /** If the executor refuses, the step runs here and is told so. */
    private static void dispatch(Executor executor, Consumer<Boolean> step) {
        try {
            executor.execute(() -> step.accept(true));
        } catch (RejectedExecutionException refused) {
            step.accept(false);
        }
    }

    /** The phase in which an attempt runs. */
    private final class InFlight extends Abortable {

        private volatile boolean claimed;
        private volatile @Nullable Future<?> timer;

        InFlight(AttemptScope scope) {
            super(scope);
        }

        @Override
        public boolean isOpen() {
            return !claimed;
        }

        @Override
        public void complete(@Nullable Object result, @Nullable Throwable failure) {
            if (claim()) {
                // The attempt may have been carried to this thread, but what runs from here on is the caller's.
                AttemptScope onThread = CurrentAttempt.get();
                AttemptResult ended = new AttemptResult(result, failure);
                if (onThread != null && onThread.owner().equals(scope())) {
                    CurrentAttempt.run(scope().parent(), () -> settle(ended));
                } else {
                    settle(ended);
                }
            } else {
                Results.discard(result);
            }
        }

        /** Stops the attempt's work, for the given reason or else for its timeout, before anything else follows. */
        private void abort(@Nullable Throwable reason) {
            if (!claim()) {
                return;
            }
            stopWork();
            settle(AttemptResult.failed(reason != null ? reason : call.timeout()));
        }

        private boolean claim() {
            boolean won = !claimed && CLAIMED.compareAndSet(this, false, true);
            Future<?> pending = timer;
            if (won && pending != null) {
                pending.cancel(false);
            }
            return won;
        }
    }
}
