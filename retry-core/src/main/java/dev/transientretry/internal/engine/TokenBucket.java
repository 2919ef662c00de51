package dev.transientretry.internal.engine;

import dev.transientretry.Budget;
import dev.transientretry.RetryClock;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;

/** A retry budget. It takes no lock, and while it is full a healthy call only reads it. */
final class TokenBucket {

    /** Tokens are counted in millionths, so that fractions add up exactly. */
    private static final long TOKEN = 1_000_000;

    private static final long REFILL_STEP = TimeUnit.MILLISECONDS.toNanos(10);

    private final Budget size;
    private final RetryClock clock;
    private final long capacity;
    private final long earned;
    private final AtomicLong balance;
    private final AtomicLong refilledAt;

    private final LongSupplier successes;
    private final AtomicLong successesCounted;

    /** A budget that also earns from each call that {@code successes} counts from now on. */
    TokenBucket(Budget size, RetryClock clock, LongSupplier successes) {
        this.successes = successes;
        this.successesCounted = new AtomicLong(successes.getAsLong());
        this.size = size;
        this.clock = clock;
        // With no reserve, the other two settings still need room for one retry.
        this.capacity = Math.max(size.reserve(), 1) * TOKEN;
        this.earned = Math.round(Math.min(size.ratio() * TOKEN, (double) capacity));
        this.balance = new AtomicLong(size.reserve() * TOKEN);
        this.refilledAt = new AtomicLong(clock.nanoTime());
    }

    boolean isFull() {
        refill();
        return balance.get() >= capacity;
    }

    /** Takes a token, if that leaves at least {@code kept}. */
    boolean take(int kept) {
        refill();
        long needed = (kept + 1L) * TOKEN;
        long before;
        do {
            before = balance.get();
        } while (before >= needed && !balance.compareAndSet(before, before - TOKEN));
        return before >= needed;
    }

    void giveBack(int tokens) {
        add(tokens * TOKEN);
    }

    /** A call ended well. */
    void earn() {
        add(earned);
    }

    double remaining() {
        refill();
        return (double) balance.get() / TOKEN;
    }

    private void refill() {
        long then = refilledAt.get();
        long now = clock.nanoTime();
        if (now - then >= REFILL_STEP && refilledAt.compareAndSet(then, now)) {
            long count = successes.getAsLong();
            double earnings = (double) Math.max(0, count - successesCounted.getAndSet(count)) * earned;
            add(Math.round(Math.min(earnings + (now - then) / 1e9 * size.minPerSecond() * TOKEN, (double) capacity)));
        }
    }

    private void add(long amount) {
        long before;
        do {
            before = balance.get();
        } while (before < capacity && !balance.compareAndSet(before, Math.min(capacity, before + amount)));
    }
}
