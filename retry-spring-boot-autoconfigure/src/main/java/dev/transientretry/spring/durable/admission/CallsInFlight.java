package dev.transientretry.spring.durable.admission;

import dev.transientretry.spring.durable.store.ShutdownTime;
import dev.transientretry.spring.durable.store.StoreLog;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.springframework.context.SmartLifecycle;

/** Holds up a shutdown until the durable calls in progress have succeeded or been stored. */
public final class CallsInFlight implements SmartLifecycle {

    /** An executor that works off its queue has no call in progress for a moment between two. */
    private static final long QUIET_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

    private final AtomicInteger count = new AtomicInteger();
    private final ShutdownTime patience;
    private volatile boolean running;
    private volatile boolean closing;
    private volatile long lastEnd = System.nanoTime() - QUIET_NANOS;

    public CallsInFlight(ShutdownTime patience) {
        this.patience = patience;
    }

    void enter() {
        count.incrementAndGet();
    }

    void leave() {
        if (closing) {
            lastEnd = System.nanoTime();
        }
        count.decrementAndGet();
    }

    /** The context has begun to close. */
    public void beginClosing() {
        closing = true;
    }

    @Override
    public void start() {
        running = true;
        closing = false;
        patience.renew();
    }

    @Override
    public void stop() {
        running = false;
        beginClosing();
        patience.spend(end -> {
            while ((count.get() > 0 || System.nanoTime() - lastEnd < QUIET_NANOS)
                    && end - System.nanoTime() > 0
                    && !Thread.currentThread().isInterrupted()) {
                LockSupport.parkNanos(QUIET_NANOS / 20);
            }
        });
        if (count.get() > 0) {
            StoreLog.LOG.warn(
                    count.get() + " durable call(s) are still running after transient-retry.store.shutdown-timeout."
                            + " If they fail once the database is closed, their callers get the failure.");
        }
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    /** After the web server, the listeners and the executors, which bring new calls. */
    @Override
    public int getPhase() {
        return -1;
    }
}
