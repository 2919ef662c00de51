package dev.transientretry.spring.durable.store;

import dev.transientretry.Task;
import java.sql.SQLException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** Threads that have none of a caller's state: no tenant that a DataSource could route by, and no interrupt. */
public final class CleanThreads {

    private static final Executor POOL =
            new ThreadPoolExecutor(0, Integer.MAX_VALUE, 1, TimeUnit.SECONDS, new SynchronousQueue<>(), named("store"));

    private CleanThreads() {}

    /** Daemons, so that an application with nothing else to do still ends. Its shutdown hook then stops them in order. */
    public static ThreadFactory named(String job) {
        AtomicInteger count = new AtomicInteger();
        return work -> {
            Thread thread = new Thread(null, work, "transient-retry-" + job + "-" + count.incrementAndGet(), 0, false);
            thread.setDaemon(true);
            return thread;
        };
    }

    /** Waits for the work, through any interrupt. */
    static <T> T call(Task<T, SQLException> work) throws SQLException {
        CompletableFuture<T> result = new CompletableFuture<>();
        POOL.execute(() -> {
            try {
                result.complete(work.call());
            } catch (Throwable failure) {
                result.completeExceptionally(failure);
            }
        });
        try {
            return result.join();
        } catch (CompletionException wrapper) {
            throw wrapper.getCause() instanceof SQLException failure ? failure : new SQLException(wrapper.getCause());
        }
    }
}
