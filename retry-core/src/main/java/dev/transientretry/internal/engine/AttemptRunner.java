package dev.transientretry.internal.engine;

import dev.transientretry.FaultInjector;
import dev.transientretry.OnTimeout;
import dev.transientretry.internal.fault.Results;
import dev.transientretry.internal.scope.AttemptScope;
import dev.transientretry.internal.scope.CurrentAttempt;
import dev.transientretry.internal.scope.TimeoutInterrupt;
import dev.transientretry.spi.Checkpoint;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Runs a task once inside its scope, and stops it if it runs too long. */
final class AttemptRunner {

    private AttemptRunner() {}

    static AttemptResult run(Call call, OnTimeout onTimeout) {
        AttemptScope scope = call.scope();
        RetryRuntime runtime = call.plan.site.runtime;
        if (!call.plan.stopsAttempts()) {
            return invoke(call, scope);
        }
        if (onTimeout == OnTimeout.ABANDON && !runtime.isDraining()) {
            return runOnWorker(call, scope, runtime);
        }
        TimeoutInterrupt interrupt = new TimeoutInterrupt(scope);
        interrupt.setTimer(runtime.schedule(interrupt, call.time.leftOfAttempt()));
        AttemptResult result = invoke(call, scope);
        return interrupt.disarm()
                ? new AttemptResult(result.value(), result.failure(), true, result.injected())
                : result;
    }

    /** The failure is caught where the task is called, since each further stack frame that it unwinds is costly. */
    private static AttemptResult invoke(Call call, AttemptScope scope) {
        FaultInjector injector = call.policy().faultInjector();
        AttemptScope previous = CurrentAttempt.bind(scope);
        try {
            if (call.attempts() > 1
                    && !(call.plan.stopsAttempts() && call.policy().onTimeout() == OnTimeout.ABANDON)) {
                // An attempt that may be abandoned runs on a worker, and shares nothing with the caller's thread.
                call.checkpoints().forEach(Checkpoint::restore);
            }
            Throwable injected =
                    injector == null ? null : injector.nextFailure(call.policy().name());
            return new AttemptResult(injected == null ? call.task.call() : null, injected, false, injected != null);
        } catch (Throwable thrown) {
            return AttemptResult.failed(thrown);
        } finally {
            CurrentAttempt.bind(previous);
        }
    }

    private static AttemptResult runOnWorker(Call call, AttemptScope scope, RetryRuntime runtime) {
        CallerContext context = runtime.captureContext();
        CompletableFuture<AttemptResult> answer = new CompletableFuture<>();
        Runnable attempt = () -> {
            AttemptResult result = invoke(call, scope);
            if (!answer.complete(result)) {
                Results.discard(result.value());
            }
        };
        FutureTask<@Nullable Void> work = new FutureTask<>(() -> context.run(attempt), null);
        try {
            runtime.workers.execute(work);
            answer.get(call.time.leftOfAttempt(), TimeUnit.NANOSECONDS);
        } catch (TimeoutException late) {
            answer.complete(AttemptResult.failed(call.timeout()));
            work.cancel(true);
        } catch (InterruptedException interrupt) {
            answer.complete(AttemptResult.failed(new CancellationException("The caller was interrupted")));
            work.cancel(true);
            Thread.currentThread().interrupt();
        } catch (ExecutionException | RejectedExecutionException refused) {
            answer.complete(AttemptResult.failed(refused));
        }
        return answer.join();
    }
}
