package dev.transientretry.internal.engine;

import dev.transientretry.Idempotent;
import dev.transientretry.Task;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * A task that has more to tell the engine than how to make an attempt. A plain, healthy call asks none of it.
 *
 * @param <T> the result
 * @param <X> the checked exception
 */
public interface Operation<T extends @Nullable Object, X extends Throwable> extends Task<T, X> {

    @Override
    @SuppressWarnings("NullAway") // It does not follow nullness through type arguments.
    @Nullable
    T call() throws X;

    /** What answers when the call gives up on this failure, or on a rejected result if that is null; null if nothing. */
    default @Nullable Task<?, ?> fallback(@Nullable Throwable failure) {
        return null;
    }

    /** Stores a call that gave up or met a shutdown, and says whether it is now safe in the database. */
    default boolean store(Call call) {
        return false;
    }

    /** Whether this call may repeat the work. Its effects still count against enclosing calls, unless the policy declares it. */
    default Idempotent idempotent(Idempotent declared) {
        return declared;
    }

    /** Why the work cannot be run again whatever the policy says, such as a body that is used up; null if it can. */
    default @Nullable String obstacle() {
        return null;
    }

    /** The one host that the work goes to, if that is known before it runs. Each such host has a breaker of its own. */
    default @Nullable String host() {
        return null;
    }

    /** Whether a second copy can start now, while the first still runs. It is asked on any thread. */
    default boolean canOverlap() {
        return obstacle() == null;
    }

    /** What runs the later attempts of an asynchronous call; null for the runtime's own threads. */
    default @Nullable Executor executor() {
        return null;
    }

    /** Whether the work would run in a transaction that the caller has open. */
    default boolean joinsTransaction() {
        return true;
    }

    /** Whether the work may use state that the caller has on its thread, such as a persistence context. */
    default boolean sharesCallersState() {
        return true;
    }

    /** A class of the application whose work this is. */
    default Class<?> owner() {
        return getClass();
    }

    /** What the work's code can reach. It is also asked before a nested call's attempt, so it must be quick by then. */
    default Reach reach() {
        return Reach.UNKNOWN;
    }
}
