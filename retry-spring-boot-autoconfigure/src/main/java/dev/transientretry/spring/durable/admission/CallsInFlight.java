package dev.transientretry.spring.durable.admission;

import dev.transientretry.spring.durable.store.StoreLog;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.springframework.context.SmartLifecycle;

/** Holds up a shutdown until the durable calls in progress have succeeded or been stored. */
public final class CallsInFlight implements SmartLifecycle {

    private final AtomicInteger count = new AtomicInteger();
    private final Duration patience;
    private volatile boolean running;
    private volatile @Nullable Thread waiter;

    public CallsInFlight(Duration patience) {
        this.patience = patience;
    }

    void enter() {
        count.incrementAndGet();
    }

    void leave() {
        if (count.decrementAndGet() == 0) {
            LockSupport.unpark(waiter);
        }
    }

    @Override
    public void start() {
        running = true;
    }

    @Override
    public void stop() {
        running = false;
        waiter = Thread.currentThread();
        long end = System.nanoTime() + patience.toNanos();
        while (count.get() > 0
                && end - System.nanoTime() > 0
                && !Thread.currentThread().isInterrupted()) {
            LockSupport.parkNanos(end - System.nanoTime());
        }
        waiter = null;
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
