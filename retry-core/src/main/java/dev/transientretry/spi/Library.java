package dev.transientretry.spi;

import java.util.List;
import java.util.ServiceLoader;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Support for one library: what its failures mean, and what it changes. List the class in {@code
 * META-INF/services/dev.transientretry.spi.Library}. Nothing but the name is asked of it unless its library is there.
 */
public abstract class Library {

    private final String name;
    private final String markerClass;

    /**
     * Names the library.
     *
     * @param name what the endpoint shows, and what {@code transient-retry.watchers.disabled} takes
     * @param markerClass the name of a class that is on the class path exactly when the library is
     */
    protected Library(String name, String markerClass) {
        this.name = name;
        this.markerClass = markerClass;
    }

    /** What reads the library's failures and responses, for every policy. */
    public @Nullable FaultReader faultReader() {
        return null;
    }

    /** What watches the library's clients. Each application context asks once. */
    public @Nullable Watcher watcher() {
        return null;
    }

    /** What finds a transaction of the library's that a caller has open. */
    public CallerTransaction.@Nullable Finder transactionFinder() {
        return null;
    }

    /**
     * What takes a checkpoint of each piece of the library's state on this thread. It runs before every blocking call, so it must be
     * quick when there is none.
     */
    public @Nullable Supplier<List<Checkpoint>> checkpoints() {
        return null;
    }

    /** The library's name. */
    public final String name() {
        return name;
    }

    /** Whether the library is on the class path. */
    public final boolean isPresent() {
        try {
            Class.forName(markerClass, false, getClass().getClassLoader());
            return true;
        } catch (ClassNotFoundException | LinkageError absent) {
            return false;
        }
    }

    /** All that are listed, present or not. */
    public static List<Library> all() {
        return ServiceLoader.load(Library.class, Library.class.getClassLoader()).stream()
                .map(ServiceLoader.Provider::get)
                .toList();
    }
}
