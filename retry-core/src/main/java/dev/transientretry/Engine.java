package dev.transientretry;

import dev.transientretry.internal.engine.Operation;
import dev.transientretry.internal.engine.RetryLog;
import dev.transientretry.internal.engine.RetryRuntime;
import dev.transientretry.internal.engine.RetrySite;
import dev.transientretry.internal.engine.StepRunner;
import dev.transientretry.internal.fault.BuiltInFaults;
import dev.transientretry.internal.scope.CurrentAttempt;
import dev.transientretry.internal.scope.Unretried;
import dev.transientretry.spi.Causes;
import dev.transientretry.spi.Effect;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The one way from the API to the code behind it, which in turn is built on the API. */
final class Engine {

    private Engine() {}

    static Retrier retrier(RetryPolicy policy) {
        return new RetrySite(policy, RetrySite.NO_METHOD, RetryRuntime.shared());
    }

    static RetryListener log() {
        return new RetryLog(RetryRuntime.shared());
    }

    static @Nullable RetryContext currentAttempt() {
        RetryContext attempt = CurrentAttempt.get();
        return attempt != null ? attempt : Unretried.find();
    }

    static void recordEffect(RetryContext attempt, String description) {
        Effect.begin(attempt, description, null).answered();
    }

    static <X extends Throwable> @Nullable Object once(String name, Task<?, X> work) throws X {
        return StepRunner.once(name, work);
    }

    static <X extends Throwable> @Nullable Object repeatable(Task<?, X> work) throws X {
        return StepRunner.repeatable(work);
    }

    static <X extends Throwable> Task<@Nullable Object, X> task(VoidTask<X> work) {
        return new Operation<>() {
            @Override
            public @Nullable Object call() throws X {
                work.run();
                return null;
            }

            @Override
            public Class<?> owner() {
                return work.getClass();
            }
        };
    }

    static Fault classify(Throwable failure) {
        return BuiltInFaults.of(failure);
    }

    static List<Throwable> causes(Throwable failure) {
        return Causes.of(failure);
    }
}
