package dev.transientretry.internal.engine;

import dev.transientretry.internal.fault.Libraries;
import dev.transientretry.internal.fault.Results;
import dev.transientretry.spi.CallerTransaction;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Drives a task that returns a {@link CompletionStage}. */
final class FutureDriver extends AsyncDriver {

    private final CallFuture answer = new CallFuture(this);

    private FutureDriver(Call call) {
        super(call, call.plan.site.runtime.captureContext());
    }

    static CompletableFuture<?> start(Call call) {
        FutureDriver driver = new FutureDriver(call);
        keepCallerTransaction(call);
        driver.start();
        return driver.answer;
    }

    static CompletableFuture<?> resume(Call call, AttemptResult first) {
        FutureDriver driver = new FutureDriver(call);
        keepCallerTransaction(call);
        driver.resume(first);
        return driver.answer;
    }

    /** Whether the task returned a future that already holds a plain success, and so can be handed on as it is. */
    static boolean hasPlainValue(Plan plan, @Nullable Object source) {
        return source != null
                && source.getClass() == CompletableFuture.class
                && source instanceof CompletableFuture<?> future
                && future.isDone()
                && !future.isCompletedExceptionally()
                && plan.isPlain(future.getNow(null));
    }

    @Override
    protected void follow(Object source, RunningAttempt running) {
        running.onAbort(() -> cancelIfPossible(source));
        whenDone(source, running::complete);
    }

    @Override
    protected void deliver(@Nullable Object result, @Nullable Throwable failure) {
        if (failure != null) {
            answer.completeExceptionally(failure);
        } else if (!answer.complete(result)) {
            Results.discard(result);
        }
    }

    @Override
    protected void deliverFallback(Object source) {
        whenDone(source, this::deliver);
        whenDone(answer, (result, failure) -> cancelIfPossible(source));
    }

    /** The transaction is bound to the caller's thread, so from any other its state at the start has to do. */
    private static void keepCallerTransaction(Call call) {
        CallerTransaction atStart = Libraries.callerTransaction(null);
        if (atStart == CallerTransaction.NONE) {
            call.findTransactionWith(() -> CallerTransaction.NONE);
        } else {
            Thread caller = Thread.currentThread();
            call.findTransactionWith(
                    () -> caller.equals(Thread.currentThread()) ? Libraries.callerTransaction(null) : atStart);
        }
    }

    private static void whenDone(Object source, BiConsumer<@Nullable Object, @Nullable Throwable> action) {
        CompletionStage<?> unused = ((CompletionStage<?>) source).handle((result, failure) -> {
            action.accept(
                    result,
                    failure instanceof CompletionException && failure.getCause() != null
                            ? failure.getCause()
                            : failure);
            return null;
        });
    }

    private static void cancelIfPossible(Object source) {
        // A minimal stage refuses to be cancelled, and hands out a copy that does not.
        ((CompletionStage<?>) source).toCompletableFuture().cancel(true);
    }
}
