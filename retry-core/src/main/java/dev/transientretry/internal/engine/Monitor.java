package dev.transientretry.internal.engine;

import dev.transientretry.RetryListener;

/**
 * A listener that costs a healthy call next to nothing: a call whose first attempt succeeds makes no events for it,
 * only a call to {@link #onFirstSuccess}. Add it to a policy like any listener.
 */
public interface Monitor extends RetryListener {

    /** Whether this monitor wants {@link #onFirstSuccess} and true durations, which cost two clock readings. */
    default boolean isTimed() {
        return false;
    }

    /** The first attempt succeeded, after this long, and that ended the call. Only for a timed monitor. */
    default void onFirstSuccess(long nanos) {}

    /** An attempt has been given another copy. Only for a timed monitor. */
    default void onHedge() {}

    /** A wait has ended, after this long. Only for a timed monitor. */
    default void onWaited(long nanos) {}
}
