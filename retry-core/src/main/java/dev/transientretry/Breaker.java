package dev.transientretry;

import static java.util.Objects.requireNonNull;

import java.time.Duration;

/**
 * When a circuit breaker opens, and for how long. Only calls that give up on a transient fault count against it.
 *
 * @param failureRatio the share of calls that opens it by giving up; above 0, and at most 1
 * @param minCalls the fewest calls in the window that can open it, 1 or more
 * @param window how far back calls are counted
 * @param openFor the pause after which one call probes; a success closes the breaker
 */
public record Breaker(double failureRatio, int minCalls, Duration window, Duration openFor) {

    /** Half of at least 20 calls in 10 s, and a probe every 5 s. */
    public static final Breaker DEFAULT = new Breaker(0.5, 20, Duration.ofSeconds(10), Duration.ofSeconds(5));

    /** Checks the ranges. */
    public Breaker {
        Require.that(
                failureRatio > 0 && failureRatio <= 1,
                "breaker.failure-ratio must be above 0 and at most 1, such as 0.5 for half, but is " + failureRatio);
        Require.atLeast("breaker.min-calls", minCalls, 1);
        Require.positive("breaker.window", requireNonNull(window));
        Require.positive("breaker.open-for", requireNonNull(openFor));
    }
}
