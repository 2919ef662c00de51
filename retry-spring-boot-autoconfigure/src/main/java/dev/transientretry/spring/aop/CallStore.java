package dev.transientretry.spring.aop;

import dev.transientretry.internal.engine.Call;
import dev.transientretry.spring.config.EffectivePolicy;
import dev.transientretry.spring.mistakes.Mistakes;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The bean that stores the calls of durable methods. */
public interface CallStore {

    /** Adds what keeps the method from being durable under this policy. Called at start-up and before a reload. */
    void check(AnnotatedMethod method, EffectivePolicy policy, Mistakes mistakes);

    /**
     * Captures a call's arguments, before its first attempt can change them.
     *
     * @return what stores the call if it gives up, and says whether that worked; it must not throw
     */
    Predicate<Call> prepare(RetriedMethod method, Object target, @Nullable Object[] arguments);

    /** Follows each {@link #prepare} once that call is over, so that a shutdown can wait for it to be stored. */
    default void finished() {}
}
