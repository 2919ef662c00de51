package dev.transientretry.spring.context;

import dev.transientretry.RetryContext;
import dev.transientretry.spi.AttemptBinding;
import io.micrometer.context.ThreadLocalAccessor;
import java.util.ServiceLoader;
import org.jspecify.annotations.Nullable;

/**
 * Lets context-propagation carry the running attempt, so that {@code RetryContext} is valid, and effects are seen, on
 * the executors and in the Reactor operators that propagate context.
 */
public final class AttemptAccessor implements ThreadLocalAccessor<RetryContext> {

    /** Made by {@link ServiceLoader}. */
    public AttemptAccessor() {}

    /** The key under which the Reactor context holds the attempt, too. */
    @Override
    public Object key() {
        return RetryContext.class;
    }

    @Override
    public @Nullable RetryContext getValue() {
        return AttemptBinding.current();
    }

    @Override
    public void setValue(RetryContext attempt) {
        AttemptBinding.bind(attempt);
    }

    @Override
    public void setValue() {
        AttemptBinding.bind(null);
    }
}
