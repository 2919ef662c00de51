package dev.transientretry;

import java.util.random.RandomGenerator;

/** Turns a backoff into the wait that a call makes: adds the offset, applies the cap, then the jitter. */
record WaitCalculator(Series series, long offset, long cap, Jitter jitter) {

    long longest(int retry, RandomGenerator random) {
        long term = Math.max(0, series.term().nanos(retry, random));
        return term > cap - offset ? cap : term + offset;
    }

    long draw(int retry, RandomGenerator random) {
        long longest = longest(retry, random);
        long shortest = switch (jitter) {
            case NONE -> longest;
            case EQUAL -> Math.max(offset, longest - longest / 2);
            case FULL -> offset;
        };
        return shortest == longest ? longest : random.nextLong(shortest, longest);
    }
}
