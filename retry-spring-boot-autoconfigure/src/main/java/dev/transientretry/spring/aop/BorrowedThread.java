package dev.transientretry.spring.aop;

import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;

/**
 * Runs the later attempts of an {@code @Async} method on the thread of its executor. Spring keeps that thread waiting for the
 * method's future in any case.
 */
final class BorrowedThread implements Executor {

    private final BlockingQueue<Runnable> work = new LinkedBlockingQueue<>();
    private boolean returned;

    @Override
    public synchronized void execute(Runnable attempt) {
        if (returned) {
            throw new RejectedExecutionException("The executor's thread has gone on");
        }
        work.add(attempt);
    }

    /** Runs attempts until the call has ended. An interrupt cancels it. */
    CompletableFuture<?> serve(CompletableFuture<?> call) {
        CompletableFuture<?> unused = call.whenComplete((result, failure) -> work.add(() -> {}));
        try {
            while (!call.isDone()) {
                work.take().run();
            }
        } catch (InterruptedException interrupt) {
            call.cancel(true);
            Thread.currentThread().interrupt();
        }
        synchronized (this) {
            returned = true;
        }
        work.forEach(Runnable::run);
        return call;
    }
}
