package dev.transientretry.internal.engine;

import dev.transientretry.RetryClock;
import dev.transientretry.internal.scope.Handles;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** A pause that ends exactly once: when its time has passed, or earlier by a cancel or a shutdown. */
abstract class Wait implements Runnable, Callable<Boolean> {

    private static final VarHandle STATE = Handles.field(MethodHandles.lookup(), "state", int.class);
    private static final int OPEN = 0;
    private static final int PASSED = 1;
    private static final int CANCELLED = 2;

    private final RetryRuntime runtime;
    private volatile int state;
    private volatile @Nullable Future<?> timer;

    Wait(RetryRuntime runtime) {
        this.runtime = runtime;
    }

    /** Waits on this thread, holding no monitor. False if an interrupt, whose flag stays, or a shutdown came first. */
    static boolean block(RetryRuntime runtime, RetryClock clock, long nanos) {
        Thread thread = Thread.currentThread();
        Wait wait = new Wait(runtime) {
            @Override
            void onEnd(boolean passed) {
                LockSupport.unpark(thread);
            }
        };
        runtime.enlist(wait);
        long left = clock.pass(Duration.ofNanos(nanos), wait) ? Long.MAX_VALUE : nanos;
        for (long end = System.nanoTime() + left; left > 0 && !wait.hasEnded(); left = end - System.nanoTime()) {
            LockSupport.parkNanos(left);
            if (thread.isInterrupted()) {
                wait.cancel();
            }
        }
        wait.run();
        return wait.state == PASSED;
    }

    /** Called once, on whichever thread ended the wait. */
    abstract void onEnd(boolean passed);

    /** Called in place of {@link #onEnd} when the time passed on the scheduler, and this is its thread. */
    void onDue() {
        onEnd(true);
    }

    final void startOn(ScheduledExecutorService scheduler, RetryClock clock, long nanos) {
        runtime.enlist(this);
        if (hasEnded() || clock.pass(Duration.ofNanos(nanos), this)) {
            return;
        }
        if (nanos == 0) {
            run();
            return;
        }
        timer = RetryRuntime.schedule(scheduler, this, nanos);
        if (timer == null) {
            cancel();
        } else if (state == CANCELLED) {
            dropTimer();
        }
    }

    /** The time has passed on the scheduler. */
    @Override
    public final Boolean call() {
        boolean won = end(PASSED);
        if (won) {
            onDue();
        }
        return won;
    }

    /** The time has passed in any other way. */
    @Override
    public final void run() {
        if (end(PASSED)) {
            onEnd(true);
        }
    }

    final void cancel() {
        if (end(CANCELLED)) {
            dropTimer();
            onEnd(false);
        }
    }

    final boolean hasEnded() {
        return state != OPEN;
    }

    private boolean end(int how) {
        boolean won = STATE.compareAndSet(this, OPEN, how);
        if (won) {
            runtime.delist(this);
        }
        return won;
    }

    private void dropTimer() {
        Future<?> pending = timer;
        if (pending != null) {
            pending.cancel(false);
        }
    }
}
