package dev.transientretry.internal.engine;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * A scheduler whose few threads serve many brief tasks, and which adds a thread for each one that users' code is holding. So a
 * task that blocks, even on another task, keeps nobody waiting for long.
 */
final class ElasticPool extends ScheduledThreadPoolExecutor {

    private static final long HELD_NANOS = TimeUnit.MILLISECONDS.toNanos(20);
    private static final int MOST_THREADS = 4096;

    private final int usualSize;
    private final ScheduledExecutorService timer;
    private final Map<Thread, Long> busySince = new ConcurrentHashMap<>();
    private final AtomicBoolean watching = new AtomicBoolean();

    ElasticPool(int usualSize, ScheduledExecutorService timer) {
        super(usualSize);
        this.usualSize = usualSize;
        this.timer = timer;
    }

    @Override
    protected void beforeExecute(Thread thread, Runnable task) {
        busySince.put(thread, System.nanoTime());
        watchIfFull();
    }

    @Override
    protected void afterExecute(Runnable task, @Nullable Throwable failure) {
        busySince.remove(Thread.currentThread());
    }

    private void watchIfFull() {
        if (busySince.size() >= usualSize && watching.compareAndSet(false, true)) {
            Future<?> unused = RetryRuntime.schedule(timer, Executors.callable(this::resize), HELD_NANOS);
        }
    }

    private void resize() {
        long now = System.nanoTime();
        long held = busySince.values().stream()
                .filter(since -> now - since >= HELD_NANOS)
                .count();
        setCorePoolSize((int) Math.min(MOST_THREADS, usualSize + held));
        watching.set(false);
        watchIfFull();
    }
}
