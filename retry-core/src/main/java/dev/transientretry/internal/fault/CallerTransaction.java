package dev.transientretry.internal.fault;

import java.util.ServiceLoader;

/** The state of a transaction that began outside the retried call. */
public enum CallerTransaction {
    /** There is none. */
    NONE,
    /** It can still commit. */
    ACTIVE,
    /** It can only roll back. */
    ROLLBACK_ONLY;

    /** Finds the transaction that is bound to a thread. An integration provides it through {@link ServiceLoader}. */
    public interface Finder {

        /** The state on this thread. */
        CallerTransaction onThisThread();
    }

    private static final Finder FINDER = ServiceLoader.load(Finder.class, Finder.class.getClassLoader())
            .findFirst()
            .orElse(() -> NONE);

    /** The state on this thread, as far as an integration can tell. */
    public static CallerTransaction onThisThread() {
        return FINDER.onThisThread();
    }
}
