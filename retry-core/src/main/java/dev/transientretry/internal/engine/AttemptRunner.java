package dev.transientretry.internal.engine;

import dev.transientretry.FaultInjector;
import dev.transientretry.OnTimeout;
import dev.transientretry.internal.scope.AttemptScope;
import dev.transientretry.internal.scope.CurrentAttempt;
import dev.transientretry.internal.scope.TimeoutInterrupt;
import dev.transientretry.spi.Checkpoint;

/** Runs a task once inside its scope, and stops it if it runs too long. */
final class AttemptRunner {

    private AttemptRunner() {}

    static AttemptResult run(Call call, OnTimeout onTimeout) {
        AttemptScope scope = call.scope();
        RetryRuntime runtime = call.plan.site.runtime;
        if (onTimeout == OnTimeout.ABANDON && call.plan.abandonsAttempts() && !runtime.isDraining()) {
            return new AbandonableAttempt(call).run();
        } else if (!call.plan.stopsAttempts()) {
            return invoke(call, scope);
        }
        TimeoutInterrupt interrupt = new TimeoutInterrupt(scope);
        interrupt.setTimer(runtime.schedule(interrupt, call.time.leftOfAttempt()));
        AttemptResult result = invoke(call, scope);
        return interrupt.disarm()
                ? new AttemptResult(result.value(), result.failure(), true, result.injected())
                : result;
    }

    /** The failure is caught where the task is called, since each further stack frame that it unwinds is costly. */
    static AttemptResult invoke(Call call, AttemptScope scope) {
        FaultInjector injector = call.policy().faultInjector();
        AttemptScope previous = CurrentAttempt.bind(scope);
        try {
            if (call.attempts() > 1 && !call.plan.abandonsAttempts()) {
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
}
