package dev.transientretry;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/**
 * Tells a retried call which parts of its work must not run twice, and which may. It works with any client, watched or not.
 * Outside a retried call each method just runs its work. Checked exceptions pass through with their type.
 *
 * <p>Work that returns a {@link java.util.concurrent.CompletionStage} is judged when that completes. A publisher or a plain
 * {@link java.util.concurrent.Future} as the result is refused with {@link IllegalStateException}.
 */
public final class Steps {

    private Steps() {}

    /**
     * Runs work that changes something, such as a charge. Once it has succeeded, later attempts of the innermost call get its
     * result without running it. If it fails, the call is retried only if the failure shows that the work did not run, so give
     * each change a step of its own. If a transaction rolls back its writes, it runs again, or the call ends as unsafe.
     *
     * @param name what the step is known by in later attempts. In a loop, put the item's id in it: an attempt that uses a name
     *     twice runs both steps, and is not retried
     * @throws IllegalStateException in a durable call, whose replays could not know of the step
     */
    @SuppressWarnings({"unchecked", "NullAway"}) // The result is the work's own, null or not.
    public static <T extends @Nullable Object, X extends Throwable> T once(String name, Task<T, X> work) throws X {
        return (T) Engine.once(requireNonNull(name, "name"), work);
    }

    /** As {@link #once(String, Task)}, for work with no result. */
    public static <X extends Throwable> void once(String name, VoidTask<X> work) throws X {
        Engine.once(requireNonNull(name, "name"), Engine.task(work));
    }

    /**
     * Runs work that is harmless to run again, such as fetching a token. Nothing that it does stops a retry, and its transient
     * failures are retried.
     */
    @SuppressWarnings({"unchecked", "NullAway"}) // The result is the work's own, null or not.
    public static <T extends @Nullable Object, X extends Throwable> T repeatable(Task<T, X> work) throws X {
        return (T) Engine.repeatable(work);
    }

    /** As {@link #repeatable(Task)}, for work with no result. */
    public static <X extends Throwable> void repeatable(VoidTask<X> work) throws X {
        Engine.repeatable(Engine.task(work));
    }
}
