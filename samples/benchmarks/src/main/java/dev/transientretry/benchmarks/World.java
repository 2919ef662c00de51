package dev.transientretry.benchmarks;

import dev.transientretry.Retrier;
import dev.transientretry.RetryClock;
import dev.transientretry.RetryPolicy;
import dev.transientretry.internal.engine.CallerContext;
import dev.transientretry.internal.engine.RetryRuntime;
import dev.transientretry.internal.engine.RetrySite;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.Delayed;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** Simulated time, as a clock and as a scheduler. All of it runs on one thread, so a simulation is the same every time. */
final class World extends ScheduledThreadPoolExecutor implements RetryClock, InstantSource {

    static final long MILLISECOND = 1_000_000;
    static final long SECOND = 1000 * MILLISECOND;

    private final PriorityQueue<Due<?>> agenda = new PriorityQueue<>();
    private long now;
    private long planned;

    World() {
        super(0);
    }

    /** The real library, on this time. */
    Retrier retrier(RetryPolicy.Builder policy) {
        return new RetrySite(
                policy.clock(this).random(new Random(1)).build(),
                "simulation",
                new RetryRuntime(Runnable::run, this, () -> CallerContext.NONE));
    }

    void after(long nanos, Runnable then) {
        ScheduledFuture<?> unused = schedule(then, nanos, TimeUnit.NANOSECONDS);
    }

    /** Makes calls at a steady rate for so long, and lets everything that follows from them happen. */
    void run(int callsPerSecond, long seconds, Runnable call) {
        for (long at = 0; at < seconds * SECOND; at += SECOND / callsPerSecond) {
            runUntil(at);
            now = at;
            call.run();
        }
        runUntil(Long.MAX_VALUE);
    }

    @Override
    public long nanoTime() {
        return now;
    }

    @Override
    public Instant instant() {
        return Instant.EPOCH.plusNanos(now);
    }

    @Override
    public boolean pass(Duration wait, Runnable then) {
        after(wait.toNanos(), then);
        return true;
    }

    @Override
    public ScheduledFuture<?> schedule(Runnable task, long delay, TimeUnit unit) {
        return schedule(Executors.callable(task), delay, unit);
    }

    @Override
    public <V> ScheduledFuture<V> schedule(Callable<V> task, long delay, TimeUnit unit) {
        Due<V> due = new Due<>(task, now + unit.toNanos(delay));
        agenda.add(due);
        return due;
    }

    private void runUntil(long end) {
        while (!agenda.isEmpty() && agenda.element().at <= end) {
            Due<?> next = agenda.remove();
            now = next.at;
            next.run();
        }
    }

    private final class Due<V> extends FutureTask<V> implements ScheduledFuture<V> {

        private final long at;
        private final long number = planned++;

        Due(Callable<V> task, long at) {
            super(task);
            this.at = at;
        }

        @Override
        protected void setException(Throwable failure) {
            throw new IllegalStateException("The simulation is broken", failure);
        }

        @Override
        public long getDelay(TimeUnit unit) {
            return unit.convert(at - now, TimeUnit.NANOSECONDS);
        }

        @Override
        public int compareTo(Delayed other) {
            Due<?> due = (Due<?>) other;
            return at != due.at ? Long.compare(at, due.at) : Long.compare(number, due.number);
        }
    }
}
