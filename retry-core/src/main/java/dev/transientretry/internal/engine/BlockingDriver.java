package dev.transientretry.internal.engine;

import dev.transientretry.RetryClock;
import dev.transientretry.spi.Checkpoint;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Runs attempts and waits on the caller's thread. */
final class BlockingDriver {

    private BlockingDriver() {}

    static @Nullable Object start(Call call, List<Checkpoint> shared) {
        call.returnTo(shared);
        try {
            Decision first = call.begin();
            return first.goesOn() ? resume(call, call.attempt(call.policy().onTimeout())) : finish(call, first);
        } finally {
            for (int i = 0; i < shared.size(); i++) {
                shared.get(i).release();
            }
        }
    }

    /** Goes on from an attempt that has been made. */
    static @Nullable Object resume(Call call, AttemptResult result) {
        Decision next = call.settle(result);
        while (next.goesOn()) {
            next = pause(call, next.waitNanos());
            if (next.goesOn()) {
                next = call.settle(call.attempt(call.policy().onTimeout()));
            }
        }
        return finish(call, next);
    }

    private static Decision pause(Call call, long nanos) {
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

    private static @Nullable Object finish(Call call, Decision decision) {
        CallFinisher.Reply reply = CallFinisher.finish(call, decision, true);
        try {
            if (reply.failure() != null) {
                throw reply.failure();
            }
            return reply.fallback() == null ? reply.result() : reply.fallback().call();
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
