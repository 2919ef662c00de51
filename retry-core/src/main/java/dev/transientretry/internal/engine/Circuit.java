package dev.transientretry.internal.engine;

import dev.transientretry.Breaker;
import dev.transientretry.RetryClock;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One circuit breaker. It takes no lock. Thread-safe. */
final class Circuit {

    /** What an attempt shows of the dependency. */
    enum Health {
        UP,
        DOWN,
        UNKNOWN
    }

    /** A call's leave to go through. What the call reports counts only for the state that let it in. */
    abstract class Pass {

        /** An attempt has ended. */
        void attempted(Health health) {}

        /** The call has ended, by giving up on a transient fault or in any other way. */
        void ended(boolean gaveUp) {}

        final boolean isOpenNow() {
            return isOpen();
        }
    }

    private static final int SLICES = 10;

    private record Slice(long number, LongAdder calls, LongAdder giveUps) {}

    private final Breaker settings;
    private final RetryClock clock;
    private final String subject;
    private final long sliceNanos;
    private final long pauseNanos;
    private final AtomicReference<Pass> state;

    Circuit(Breaker settings, RetryClock clock, String subject) {
        this.settings = settings;
        this.clock = clock;
        this.subject = subject;
        this.sliceNanos = Math.max(1, TimeUnit.NANOSECONDS.convert(settings.window()) / SLICES);
        this.pauseNanos = TimeUnit.NANOSECONDS.convert(settings.openFor());
        this.state = new AtomicReference<>(new Closed());
    }

    /** Whose breaker this is. */
    String subject() {
        return subject;
    }

    boolean isOpen() {
        return state.get() instanceof Open;
    }

    /** Null while the breaker is open. */
    @Nullable
    Pass passIfClosed() {
        return state.get() instanceof Closed closed ? closed : null;
    }

    /** Null while the breaker is open, except for one probe after each pause. The next pause starts with it, so a probe that hangs blocks nothing. */
    @Nullable
    Pass pass() {
        Pass now = state.get();
        if (!(now instanceof Open open)) {
            return now;
        }
        if (open.pauseLeft() > 0) {
            return null;
        }
        Open probe = new Open(pauseNanos);
        return state.compareAndSet(open, probe) ? probe : passIfClosed();
    }

    /** The nanoseconds until a call can pass; 0 or less if one can now. */
    long pauseLeft() {
        return state.get() instanceof Open open ? open.pauseLeft() : 0;
    }

    /** Whether no call has come for a whole window. */
    boolean isIdle() {
        Pass now = state.get();
        return now instanceof Closed closed
                ? closed.sum(Slice::calls) == 0 && clock.nanoTime() - closed.since > sliceNanos * SLICES
                : -pauseLeft() > sliceNanos * SLICES;
    }

    private final class Closed extends Pass {

        private final long since = clock.nanoTime();
        private final AtomicReferenceArray<@Nullable Slice> slices = new AtomicReferenceArray<>(SLICES);

        @Override
        void ended(boolean gaveUp) {
            Slice slice = current();
            slice.calls().increment();
            if (gaveUp) {
                slice.giveUps().increment();
                long calls = sum(Slice::calls);
                if (calls >= settings.minCalls()
                        && (double) sum(Slice::giveUps) / calls >= settings.failureRatio()
                        && state.compareAndSet(this, new Open(pauseNanos))) {
                    RetryLog.breakerChanged(subject, true);
                }
            }
        }

        private long number() {
            return (clock.nanoTime() - since) / sliceNanos;
        }

        private Slice current() {
            long number = number();
            int place = Math.floorMod(number, SLICES);
            Slice slice = slices.get(place);
            while (slice == null || slice.number() < number) {
                slices.compareAndSet(place, slice, new Slice(number, new LongAdder(), new LongAdder()));
                slice = slices.get(place);
            }
            return slice;
        }

        private long sum(Function<Slice, LongAdder> counter) {
            long oldest = number() - SLICES + 1;
            long sum = 0;
            for (int i = 0; i < SLICES; i++) {
                Slice slice = slices.get(i);
                sum += slice != null && slice.number() >= oldest
                        ? counter.apply(slice).sum()
                        : 0;
            }
            return sum;
        }
    }

    /** One pause, and the pass of the probe that began it. */
    private final class Open extends Pass {

        private final long since = clock.nanoTime();
        private final long pause;

        Open(long pause) {
            this.pause = pause;
        }

        long pauseLeft() {
            return pause - (clock.nanoTime() - since);
        }

        @Override
        void attempted(Health health) {
            if (health == Health.UP
                    && state.getAndUpdate(now -> now instanceof Open ? new Closed() : now) instanceof Open) {
                RetryLog.breakerChanged(subject, false);
            } else if (health == Health.UNKNOWN) {
                // The probe has shown nothing, so the next call is one too.
                state.compareAndSet(this, new Open(0));
            }
        }
    }
}
