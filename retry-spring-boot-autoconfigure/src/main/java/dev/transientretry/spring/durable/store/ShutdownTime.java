package dev.transientretry.spring.durable.store;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;

/** The time for which a shutdown may be held up, in all, by whatever waits for durable calls. */
public final class ShutdownTime {

    private final long total;
    private final AtomicLong spent = new AtomicLong();

    public ShutdownTime(Duration total) {
        this.total = total.toNanos();
    }

    /** Runs something that waits until, at the latest, the deadline on {@link System#nanoTime} that it is given. */
    public void spend(LongConsumer waiter) {
        long start = System.nanoTime();
        waiter.accept(start + total - spent.get());
        spent.addAndGet(System.nanoTime() - start);
    }

    /** The context has been started again. */
    public void renew() {
        spent.set(0);
    }
}
