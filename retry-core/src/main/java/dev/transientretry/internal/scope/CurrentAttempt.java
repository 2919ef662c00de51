package dev.transientretry.internal.scope;

import dev.transientretry.RetryClock;
import org.jspecify.annotations.Nullable;

/**
 * Binds attempts to threads.
 *
 * <p>The first attempt of an outermost call, which is nearly every attempt, only sets a flag: its {@link AttemptScope} is
 * made if someone asks for it. Between calls a thread holds nothing but a {@code long[]}, so no class loader is pinned.
 */
public final class CurrentAttempt {

    private static final int MODE = 0;
    private static final int START = 1;
    private static final int LIMIT = 2;

    private static final long IDLE = 0;
    private static final long FLAGGED = 1;
    private static final long BOUND_TO_SCOPE = 2;

    private static final ThreadLocal<long[]> STATE = ThreadLocal.withInitial(() -> new long[3]);
    private static final ThreadLocal<@Nullable AttemptScope> BOUND = new ThreadLocal<>();

    private CurrentAttempt() {}

    /** The attempt that this thread is in, if any. */
    public static @Nullable AttemptScope get() {
        return current(STATE.get());
    }

    /**
     * Puts this thread in an attempt, or in none.
     *
     * @return the attempt that it was in, to be bound again afterwards
     */
    public static @Nullable AttemptScope bind(@Nullable AttemptScope scope) {
        long[] state = STATE.get();
        AttemptScope previous = current(state);
        if (scope != null || previous != null) {
            BOUND.set(scope);
            state[MODE] = scope == null ? IDLE : BOUND_TO_SCOPE;
        }
        return previous;
    }

    /** Runs the work in an attempt, or in none. */
    public static void run(@Nullable AttemptScope scope, Runnable work) {
        AttemptScope previous = bind(scope);
        try {
            work.run();
        } finally {
            bind(previous);
        }
    }

    /** This thread's state if it is in no call, for {@link #flag}; else null. */
    public static long @Nullable [] idle() {
        long[] state = STATE.get();
        return state[MODE] == IDLE ? state : null;
    }

    public static void flag(long[] state, long start, long limit) {
        state[MODE] = FLAGGED;
        state[START] = start;
        state[LIMIT] = limit;
    }

    /** Ends what {@link #flag} began, and returns the scope if one was made meanwhile. */
    public static @Nullable AttemptScope unflag(long[] state) {
        if (state[MODE] == FLAGGED) {
            state[MODE] = IDLE;
            return null;
        }
        return bind(null);
    }

    private static @Nullable AttemptScope current(long[] state) {
        if (state[MODE] == FLAGGED) {
            BOUND.set(new AttemptScope(null, null, false, 1, RetryClock.SYSTEM, state[START], state[LIMIT]));
            state[MODE] = BOUND_TO_SCOPE;
        }
        return state[MODE] == IDLE ? null : BOUND.get();
    }
}
