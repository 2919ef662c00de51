package dev.transientretry.internal.engine;

import dev.transientretry.RetryClock;
import dev.transientretry.Task;
import org.jspecify.annotations.Nullable;

/** Runs attempts and waits on the caller's thread. */
final class BlockingDriver {

    private BlockingDriver() {}

    static @Nullable Object start(Call call) {
        if (!call.begin()) {
            return finish(call);
        }
        call.attempt(call.plan.policy.onTimeout());
        return resume(call);
    }

    /** Goes on from an attempt that has been made. */
    static @Nullable Object resume(Call call) {
        for (Decision next = AttemptEvaluator.settle(call);
                next.outcome() == null && pause(call, next.waitNanos());
                next = AttemptEvaluator.settle(call)) {
            call.attempt(call.plan.policy.onTimeout());
        }
        return finish(call);
    }

    private static boolean pause(Call call, long nanos) {
        Plan plan = call.plan;
        call.time.beginStep();
        if (nanos == 0 && plan.clock.equals(RetryClock.SYSTEM)) {
            return call.endWait(0, true);
        }
        plan.site.waiting.increment();
        boolean passed = Wait.block(plan.site.runtime, plan.clock, nanos);
        plan.site.waiting.decrement();
        return call.endWait(nanos, passed);
    }

    private static @Nullable Object finish(Call call) {
        Task<?, ?> fallback = CallFinisher.end(call, true);
        try {
            if (call.failure != null) {
                throw call.failure;
            }
            return fallback == null ? call.result : fallback.call();
        } catch (Throwable failure) {
            throw BlockingDriver.<RuntimeException>unchanged(failure);
        }
    }

    /** The failure is the task's own, and the caller's signature already declares it. */
    @SuppressWarnings("unchecked")
    private static <X extends Throwable> Error unchanged(Throwable failure) throws X {
        throw (X) failure;
    }
}
