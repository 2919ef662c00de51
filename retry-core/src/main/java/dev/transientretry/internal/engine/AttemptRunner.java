package dev.transientretry.internal.engine;

import dev.transientretry.FaultInjector;
import dev.transientretry.OnTimeout;
import dev.transientretry.internal.fault.Results;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Runs a task once inside its frame, and cuts it if it runs too long. */
final class AttemptRunner {

    private AttemptRunner() {}

    /** Leaves the result or the failure on the call. */
    static void run(Call call, OnTimeout cutBy) {
        AttemptScope frame = call.frame();
        RetryRuntime runtime = call.plan.site.runtime;
        if (!call.plan.cuts()) {
            invoke(call, frame, call::record);
        } else if (cutBy == OnTimeout.INTERRUPT || runtime.isDraining()) {
            TimeoutInterrupt cut = new TimeoutInterrupt(frame.parent);
            frame.cut = cut;
            cut.arm(runtime, call.time.untilCut());
            invoke(call, frame, call::record);
            call.cut = cut.disarm();
        } else {
            runOnWorker(call, frame, runtime);
        }
    }

    /** The failure is caught where the task is called, since each further frame that it unwinds is costly. */
    private static void invoke(
            Call call, AttemptScope frame, BiConsumer<@Nullable Object, @Nullable Throwable> answer) {
        FaultInjector injector = call.policy().faultInjector();
        Object result = null;
        Throwable failure;
        AttemptScope previous = CurrentAttempt.bind(frame);
        try {
            failure =
                    injector == null ? null : injector.nextFailure(call.policy().name());
            if (failure == null) {
                result = call.task.call();
            }
        } catch (Throwable thrown) {
            failure = thrown;
        }
        CurrentAttempt.bind(previous);
        answer.accept(result, failure);
    }

    private static void runOnWorker(Call call, AttemptScope frame, RetryRuntime runtime) {
        record Reply(@Nullable Object result, @Nullable Throwable failure) {}
        CallerContext context = runtime.captureContext();
        CompletableFuture<Reply> answer = new CompletableFuture<>();
        Runnable attempt = () -> invoke(call, frame, (result, failure) -> {
            if (!answer.complete(new Reply(result, failure))) {
                Results.discard(result);
            }
        });
        FutureTask<@Nullable Void> work = new FutureTask<>(() -> context.run(attempt), null);
        try {
            runtime.workers.execute(work);
            answer.get(call.time.untilCut(), TimeUnit.NANOSECONDS);
        } catch (TimeoutException late) {
            answer.complete(new Reply(null, call.timeout()));
            work.cancel(true);
        } catch (InterruptedException interrupt) {
            answer.complete(new Reply(null, new CancellationException("The caller was interrupted")));
            work.cancel(true);
            Thread.currentThread().interrupt();
        } catch (ExecutionException | RejectedExecutionException refused) {
            answer.complete(new Reply(null, refused));
        }
        call.record(answer.join().result(), answer.join().failure());
    }
}
