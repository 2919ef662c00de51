package dev.transientretry.spring.context;

import dev.transientretry.internal.engine.AttemptScope;
import dev.transientretry.internal.engine.CurrentAttempt;
import io.micrometer.context.ThreadLocalAccessor;
import java.util.ServiceLoader;
import org.jspecify.annotations.Nullable;

/**
 * Lets context-propagation carry the running attempt, so that {@code RetryContext} is valid, and effects are seen, on
 * the executors and in the Reactor operators that propagate context.
 */
public final class AttemptAccessor implements ThreadLocalAccessor<AttemptScope> {

    /** Made by {@link ServiceLoader}. */
    public AttemptAccessor() {}

    /** The key under which the Reactor context holds the attempt, too. */
    @Override
    public Object key() {
        return AttemptScope.class;
    }

    @Override
    public @Nullable AttemptScope getValue() {
        return CurrentAttempt.current();
    }

    @Override
    public void setValue(AttemptScope frame) {
        CurrentAttempt.bind(frame);
    }

    @Override
    public void setValue() {
        CurrentAttempt.bind(null);
    }
}
