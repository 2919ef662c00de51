package dev.transientretry.spi;

import org.jspecify.annotations.Nullable;

/** Fits a library's clients so that they report each {@link Effect}. The starter offers it every bean. */
@FunctionalInterface
public interface Watcher {

    /**
     * Watches the bean, if it is one of the library's.
     *
     * @return the bean itself if it could be fitted where it is, a stand-in that takes its place, or null to pass
     */
    @Nullable
    Object watch(Object bean);

    /** Whether this object is a client that the watcher has fitted, or one that is derived from such a client. Given a class, whether all its instances are. */
    default boolean watches(Object client) {
        return false;
    }
}
