package dev.transientretry;

import static java.util.Objects.requireNonNull;

import java.time.Duration;

/**
 * When to start another copy of an attempt that has not answered. The first success wins.
 *
 * @param after how long to wait before each further copy
 * @param max the most further copies of one attempt, from 1 to 10
 */
public record Hedge(Duration after, int max) {

    private static final int MOST = 10;

    /** Checks the ranges. */
    public Hedge {
        Require.positive("hedge.after", requireNonNull(after));
        Require.that(max >= 1 && max <= MOST, "hedge.max must be 1 to " + MOST + ", but is " + max);
    }

    /** One further copy, after this long. */
    public static Hedge after(Duration after) {
        return new Hedge(after, 1);
    }
}
