package dev.transientretry.internal.engine;

import dev.transientretry.internal.scope.AttemptScope;
import org.jspecify.annotations.Nullable;

/** A running attempt whose work can be stopped before or after it has said how. */
abstract class Abortable implements RunningAttempt {

    private final AttemptScope scope;
    private volatile boolean aborted;
    private volatile @Nullable Runnable canceller;

    Abortable(AttemptScope scope) {
        this.scope = scope;
    }

    @Override
    public final AttemptScope scope() {
        return scope;
    }

    @Override
    public final void onAbort(Runnable action) {
        canceller = action;
        if (aborted) {
            action.run();
        }
    }

    final void stopWork() {
        aborted = true;
        Runnable action = canceller;
        try {
            if (action != null) {
                action.run();
            }
        } catch (RuntimeException failure) {
            RetryLog.ignored(this, failure);
        }
    }
}
