package dev.transientretry.internal.engine;

import dev.transientretry.internal.scope.AttemptScope;
import org.jspecify.annotations.Nullable;

/** One attempt in flight, or one copy of it, as the code that follows its work sees it. */
public interface RunningAttempt {

    /** The attempt's scope. */
    AttemptScope scope();

    /** Whether its end is still wanted. */
    boolean isOpen();

    /** Says how to cancel its work. The action must bear being run twice. */
    void onAbort(Runnable action);

    /** Reports its end. A result that comes too late is discarded. */
    void complete(@Nullable Object result, @Nullable Throwable failure);
}
