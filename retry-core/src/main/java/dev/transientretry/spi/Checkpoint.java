package dev.transientretry.spi;

import org.jspecify.annotations.Nullable;

/**
 * State on the caller's thread that all attempts of a blocking call would share, such as a request's persistence context, as it
 * was when the call began. It belongs to that thread.
 */
public interface Checkpoint {

    /** Why the state cannot be put back, so that the call must not be retried; null if it can. */
    @Nullable
    String obstacle();

    /** Puts the state back, at the start of each attempt but the first. What it throws is that attempt's failure. */
    void restore();

    /** The call has ended. */
    void release();
}
