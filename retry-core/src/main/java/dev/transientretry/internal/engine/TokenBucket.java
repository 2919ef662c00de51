package dev.transientretry.internal.engine;

import dev.transientretry.Budget;
import dev.transientretry.RetryClock;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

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

    TokenBucket(Budget size, RetryClock clock) {
        this.size = size;
        this.clock = clock;
        // With no reserve, the other two settings still need room for one retry.
        this.capacity = Math.max(size.reserve(), 1) * TOKEN;
        this.earned = Math.round(Math.min(size.ratio() * TOKEN, (double) capacity));
        this.balance = new AtomicLong(size.reserve() * TOKEN);
        this.refilledAt = new AtomicLong(clock.nanoTime());
    }

    boolean hasSize(@Nullable Budget other) {
        return size.equals(other);
    }

    boolean take() {
        refill();
        long before;
        do {
            before = balance.get();
        } while (before >= TOKEN && !balance.compareAndSet(before, before - TOKEN));
        return before >= TOKEN;
    }

    /** A call ended well, after taking this many tokens. */
    void reward(int taken) {
        add(taken * TOKEN + earned);
    }

    double remaining() {
        refill();
        return (double) balance.get() / TOKEN;
    }

    private void refill() {
        long then = refilledAt.get();
        long now = clock.nanoTime();
        if (now - then >= REFILL_STEP && refilledAt.compareAndSet(then, now)) {
            add(Math.round(Math.min((now - then) / 1e9 * size.minPerSecond() * TOKEN, (double) capacity)));
        }
    }

    private void add(long amount) {
        long before;
        do {
            before = balance.get();
        } while (before < capacity && !balance.compareAndSet(before, Math.min(capacity, before + amount)));
    }
}
