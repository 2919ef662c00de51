package dev.transientretry.internal.scope;

import dev.transientretry.Attempt;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What is known, from inside one attempt, of the failures that it may end in. It keeps only the newest. Thread-safe. */
public final class FailureNotes {

    /** A failure or response of work that the application has declared repeatable. */
    public record Repeatable(Object failureOrResponse) {}

    /** Any failure with a link that passes the test. */
    public record Matching(Predicate<Throwable> link) {}

    private static final int MOST_HOSTS = 8;

    private final Deque<Object> explained = new ArrayDeque<>(2);
    private final Deque<Attempt> givenUp = new ArrayDeque<>(2);
    private final AtomicInteger unanswered = new AtomicInteger();

    /** The latest last. */
    private volatile List<String> hosts = List.of();

    FailureNotes() {}

    synchronized void wentTo(String host) {
        if (hosts.isEmpty()) {
            hosts = List.of(host);
        } else if (!host.equals(suspect())) {
            List<String> others =
                    hosts.stream().filter(each -> !each.equals(host)).toList();
            hosts = Stream.concat(others.stream().skip(others.size() < MOST_HOSTS ? 0 : 1), Stream.of(host))
                    .toList();
        }
    }

    List<String> hosts() {
        return hosts;
    }

    @Nullable
    String suspect() {
        List<String> seen = hosts;
        return seen.isEmpty() ? null : seen.get(seen.size() - 1);
    }

    /** Notes a failure, a response or an exchange that a watcher or a step has accounted for. */
    public synchronized void explained(Object seen) {
        keep(explained, seen);
    }

    public synchronized boolean anyExplained(Predicate<Object> test) {
        return explained.stream().anyMatch(test);
    }

    /** Notes the last attempt of an inner call that gave up. */
    public synchronized void gaveUpOn(Attempt last) {
        keep(givenUp, last);
    }

    public synchronized boolean anyGivenUp(Predicate<Attempt> test) {
        return givenUp.stream().anyMatch(test);
    }

    /** Counts the watched operations whose answer is awaited. */
    public void countUnanswered(int change) {
        unanswered.addAndGet(change);
    }

    public boolean awaitsAnAnswer() {
        return unanswered.get() > 0;
    }

    private static <T> void keep(Deque<T> newestFirst, T added) {
        if (newestFirst.size() == EffectLog.MOST_KEPT) {
            newestFirst.removeLast();
        }
        newestFirst.addFirst(added);
    }
}
