package dev.transientretry.internal.engine;

import dev.transientretry.RetryClock;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The threads behind waits, timeouts and later attempts, and the switch that ends all waits. No thread is started
 * until one is needed, and an idle one stops. Thread-safe.
 */
public final class RetryRuntime implements AutoCloseable {

    /** Later attempts of async calls only start work, so few threads serve many calls. */
    private static final int ATTEMPT_THREADS =
            Math.max(16, 2 * Runtime.getRuntime().availableProcessors());

    /** Abandoned attempts may never return. Past this many, a new attempt is refused. */
    private static final int MOST_WORKERS = 1000;

    private static final long IDLE_SECONDS = 10;
    private static final RetryRuntime SHARED = new RetryRuntime(null, () -> CallerContext.NONE);

    /** For brief tasks only, so that no attempt can hold up a timeout. */
    final ScheduledExecutorService timer;

    /** Times the waits of async calls. */
    final ScheduledExecutorService waker;

    /** Takes a call on from the waker's thread. */
    final Executor afterWaking;

    final Executor attempts;

    /** Ends attempts that timed out, which must not queue behind other attempts. */
    final Executor timeouts;

    final Executor workers;

    private final Set<Wait> waits = ConcurrentHashMap.newKeySet();
    private final List<ExecutorService> owned = new ArrayList<>();
    private final Supplier<CallerContext> contexts;
    private volatile boolean draining;

    /**
     * Makes a runtime.
     *
     * @param executor runs later and abandonable attempts; null for pools of the runtime's own
     * @param contexts captures the current thread's context
     */
    public RetryRuntime(@Nullable Executor executor, Supplier<CallerContext> contexts) {
        this(executor, null, contexts);
    }

    /** As above, with a timer of the caller's own if that is not null, as a simulation needs. */
    public RetryRuntime(
            @Nullable Executor executor,
            @Nullable ScheduledExecutorService ownTimer,
            Supplier<CallerContext> contexts) {
        this.contexts = contexts;
        this.timer = ownTimer != null ? ownTimer : scheduler("timer", new ScheduledThreadPoolExecutor(1));
        if (executor != null) {
            this.waker = timer;
            this.afterWaking = executor;
            this.attempts = executor;
            this.timeouts = executor;
            this.workers = executor;
        } else {
            // A hand-over between threads costs more than an attempt's start, so the pool does its own timing.
            ScheduledThreadPoolExecutor pool = scheduler("attempt", new ElasticPool(ATTEMPT_THREADS, timer));
            this.waker = pool;
            this.afterWaking = Runnable::run;
            this.attempts = pool;
            this.timeouts = scheduler("timeout", new ElasticPool(ATTEMPT_THREADS, timer));
            this.workers = own(new ThreadPoolExecutor(
                    0, MOST_WORKERS, IDLE_SECONDS, TimeUnit.SECONDS, new SynchronousQueue<>(), threads("worker")));
        }
    }

    /** The runtime of retriers that no container manages. It is never closed, and its threads are daemons. */
    public static RetryRuntime shared() {
        return SHARED;
    }

    /** Captures this thread's context. */
    public CallerContext captureContext() {
        return contexts.get();
    }

    /** Ends every wait, now and from now on. Running attempts finish, and new calls get one attempt. */
    public void drain() {
        draining = true;
        waits.forEach(Wait::cancel);
    }

    /** Drains, and lets the threads stop once the work in hand is done. */
    @Override
    public void close() {
        drain();
        owned.forEach(ExecutorService::shutdown);
    }

    boolean isDraining() {
        return draining;
    }

    /** Runs a brief task on the timer's thread; null if the runtime is closed, and the task will not run. */
    @Nullable
    Future<?> schedule(Runnable task, long nanos) {
        return schedule(timer, Executors.callable(task), nanos);
    }

    static @Nullable Future<?> schedule(ScheduledExecutorService scheduler, Callable<?> task, long nanos) {
        try {
            return scheduler.schedule(task, nanos, TimeUnit.NANOSECONDS);
        } catch (RejectedExecutionException closed) {
            return null;
        }
    }

    /** Runs a brief task after this long, or at the drain if that comes first. */
    void after(long nanos, Runnable task) {
        new Wait(this) {
            @Override
            void onEnd(boolean passed) {
                task.run();
            }
        }.startOn(timer, RetryClock.SYSTEM, nanos);
    }

    void enlist(Wait wait) {
        waits.add(wait);
        if (draining || wait.hasEnded()) {
            wait.cancel();
            waits.remove(wait);
        }
    }

    void delist(Wait wait) {
        waits.remove(wait);
    }

    private ScheduledThreadPoolExecutor scheduler(String name, ScheduledThreadPoolExecutor scheduler) {
        ThreadFactory factory = threads(name);
        scheduler.setThreadFactory(worker -> factory.newThread(() -> {
            worker.run();
            // Idle threads stop even while tasks are pending, and the last one left might be held by an attempt.
            if (!scheduler.getQueue().isEmpty()) {
                scheduler.prestartCoreThread();
            }
        }));
        scheduler.setRemoveOnCancelPolicy(true);
        return own(scheduler);
    }

    private <P extends ThreadPoolExecutor> P own(P pool) {
        pool.setKeepAliveTime(IDLE_SECONDS, TimeUnit.SECONDS);
        pool.allowCoreThreadTimeOut(true);
        owned.add(pool);
        return pool;
    }

    private static ThreadFactory threads(String name) {
        AtomicInteger count = new AtomicInteger();
        return work -> {
            // It must not inherit the thread-locals of whichever caller happened to start it.
            Thread thread = new Thread(null, work, "transient-retry-" + name + "-" + count.incrementAndGet(), 0, false);
            thread.setDaemon(true);
            return thread;
        };
    }
}
