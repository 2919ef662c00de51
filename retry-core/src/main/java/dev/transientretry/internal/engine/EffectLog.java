package dev.transientretry.internal.engine;

import static java.util.Objects.requireNonNull;

import dev.transientretry.Attempt;
import dev.transientretry.internal.fault.Causes;
import dev.transientretry.internal.fault.Classification;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What happened inside one attempt. Its size is bounded however long the attempt runs. Thread-safe. */
final class EffectLog {

    private static final int MOST_KEPT = 64;
    private static final String OTHER_EFFECTS = "an effect";

    private final Map<String, Integer> effects = new LinkedHashMap<>(4);

    /** Failures and responses that a watcher has accounted for, newest first. */
    private final Deque<Object> watched = new ArrayDeque<>(2);

    /** Failures and results that inner retries gave up on, newest first. */
    private final Deque<Attempt> givenUp = new ArrayDeque<>(2);

    /** Read and written under the lock that counts effects, so an effect is either seen by the decision or refused. */
    private boolean overtaken;

    synchronized void setOvertaken(boolean overtaken) {
        this.overtaken = overtaken;
    }

    synchronized boolean isOvertaken() {
        return overtaken;
    }

    synchronized void countEffect(String description, int change) {
        boolean own = effects.containsKey(description) || (change > 0 && effects.size() < MOST_KEPT);
        effects.merge(own ? description : OTHER_EFFECTS, change, (was, added) -> was + added == 0 ? null : was + added);
    }

    synchronized @Nullable String evidence() {
        return effects.isEmpty() ? null : effects.keySet().iterator().next();
    }

    synchronized void watched(Object failureOrResponse) {
        keep(watched, failureOrResponse);
    }

    synchronized boolean hasWatched(Classification finding, @Nullable Object result) {
        return watched.stream().anyMatch(seen -> seen == result || Causes.contains(finding.chain(), seen));
    }

    synchronized void gaveUpOn(Attempt last) {
        keep(givenUp, last);
    }

    /** Whether this is a failure that an inner retry gave up on, or a response that it returned and was then thrown. */
    synchronized boolean hasGivenUpOn(Classification finding, @Nullable Object result) {
        int status = finding.fault().status();
        for (Attempt inner : givenUp) {
            boolean sameResponse = status != 0
                    && inner.failure() == null
                    && requireNonNull(inner.fault()).status() == status;
            boolean sameResult = inner.failure() == null && finding.chain().isEmpty() && inner.result() == result;
            if (sameResponse || sameResult || Causes.contains(finding.chain(), inner.failure())) {
                return true;
            }
        }
        return false;
    }

    private static <T> void keep(Deque<T> newestFirst, T added) {
        if (newestFirst.size() == MOST_KEPT) {
            newestFirst.removeLast();
        }
        newestFirst.addFirst(added);
    }
}
