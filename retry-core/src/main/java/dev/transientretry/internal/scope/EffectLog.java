package dev.transientretry.internal.scope;

import dev.transientretry.Attempt;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The effects that stand against one attempt. Its size is bounded however long the attempt runs. Thread-safe. */
public final class EffectLog {

    static final int MOST_KEPT = 64;

    private static final String OTHER_EFFECTS = "an effect";

    private final Map<String, Integer> effects = new LinkedHashMap<>(4);

    /** Failures and responses that a watcher has accounted for, newest first. */
    private final Deque<Object> explained = new ArrayDeque<>(2);

    /** The last attempts of inner calls that gave up, newest first. */
    private final Deque<Attempt> givenUp = new ArrayDeque<>(2);

    /** Read and written under the lock that counts effects, so an effect is either seen by the decision or refused. */
    private boolean closed;

    EffectLog() {}

    /** A closed log refuses new effects: its attempt timed out and is being retried, while its work may still run. */
    public synchronized void setClosed(boolean closed) {
        this.closed = closed;
    }

    public synchronized boolean isClosed() {
        return closed;
    }

    public synchronized void count(String description, int change) {
        boolean own = effects.containsKey(description) || (change > 0 && effects.size() < MOST_KEPT);
        effects.merge(own ? description : OTHER_EFFECTS, change, (was, added) -> was + added == 0 ? null : was + added);
    }

    /** The description of the first effect that stands; null if none does. */
    public synchronized @Nullable String evidence() {
        return effects.isEmpty() ? null : effects.keySet().iterator().next();
    }

    public synchronized boolean anyExplained(Predicate<Object> test) {
        return explained.stream().anyMatch(test);
    }

    public synchronized void gaveUpOn(Attempt last) {
        keep(givenUp, last);
    }

    public synchronized boolean anyGivenUp(Predicate<Attempt> test) {
        return givenUp.stream().anyMatch(test);
    }

    synchronized void explained(Object failureOrResponse) {
        keep(explained, failureOrResponse);
    }

    private static <T> void keep(Deque<T> newestFirst, T added) {
        if (newestFirst.size() == MOST_KEPT) {
            newestFirst.removeLast();
        }
        newestFirst.addFirst(added);
    }
}
