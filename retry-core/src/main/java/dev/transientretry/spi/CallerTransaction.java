package dev.transientretry.spi;

import org.jspecify.annotations.Nullable;

/** The state of a transaction that began outside the retried call. */
public enum CallerTransaction {
    /** There is none. */
    NONE,
    /** It can still commit. */
    ACTIVE,
    /** It can only roll back. */
    ROLLBACK_ONLY;

    /** Finds the transaction that a caller has open. */
    @FunctionalInterface
    public interface Finder {

        /**
         * The state of the caller's transaction.
         *
         * @param subscriberContext the Reactor context of a reactive caller; null for the caller on this thread
         */
        CallerTransaction find(@Nullable Object subscriberContext);

        /** Asks to be told if this thread's transaction is undone, should no watcher see what is written in it. */
        default void whenUnseenWritesAreUndone(Runnable news) {}
    }
}
