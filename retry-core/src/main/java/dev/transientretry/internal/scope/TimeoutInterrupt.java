package dev.transientretry.internal.scope;

import static java.util.Objects.requireNonNull;

import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Interrupts an attempt that runs too long, and afterwards takes back its own interrupt and no other. */
public final class TimeoutInterrupt implements Runnable {

    private enum State {
        ARMED,
        FIRING,
        FIRED,
        DISARMED
    }

    private final Thread thread = Thread.currentThread();
    private final AtomicReference<State> state = new AtomicReference<>(State.ARMED);

    /** How many timeouts of nested attempts on this thread have fired and not yet ended. They share its one flag. */
    private final AtomicInteger pending;

    private @Nullable Future<?> timer;

    /** An interrupt for the attempt that is about to run on this thread. */
    public TimeoutInterrupt(AttemptScope attempt) {
        AttemptScope outer = attempt.parent();
        while (outer != null && (outer.interrupt == null || !outer.interrupt.thread.equals(thread))) {
            outer = outer.parent();
        }
        this.pending = outer == null ? new AtomicInteger() : requireNonNull(outer.interrupt).pending;
        attempt.interrupt = this;
    }

    /** The timer that will run this, for {@link #disarm} to cancel. */
    public void setTimer(@Nullable Future<?> timer) {
        this.timer = timer;
    }

    @Override
    public void run() {
        if (state.compareAndSet(State.ARMED, State.FIRING)) {
            // An interrupt that is already there is someone else's, and must survive.
            boolean ours = !thread.isInterrupted() || pending.get() > 0;
            if (ours) {
                pending.incrementAndGet();
            }
            thread.interrupt();
            state.set(ours ? State.FIRED : State.DISARMED);
        }
    }

    /** Ends the watch, on the attempt's thread, and says whether the attempt was interrupted. */
    public boolean disarm() {
        if (timer != null) {
            timer.cancel(false);
        }
        state.compareAndSet(State.ARMED, State.DISARMED);
        while (state.get() == State.FIRING) {
            Thread.onSpinWait();
        }
        if (state.get() != State.FIRED) {
            return false;
        }
        Thread.interrupted();
        if (pending.decrementAndGet() > 0) {
            // An enclosing attempt is late too, and still needs its interrupt.
            thread.interrupt();
        }
        return true;
    }
}
