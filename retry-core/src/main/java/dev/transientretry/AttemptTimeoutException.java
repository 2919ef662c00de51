package dev.transientretry;

import java.time.Duration;
import java.util.concurrent.TimeUnit;

/**
 * An attempt was cut by {@code attempt-timeout} or {@code hard-timeout}. It is a maybe-executed fault. Whatever the
 * interrupted work threw is attached as a suppressed exception.
 */
public final class AttemptTimeoutException extends RuntimeException {

    private static final long serialVersionUID = 1;

    /** Reports that attempt number {@code attempt} ran for longer than {@code limit}. */
    public AttemptTimeoutException(int attempt, Duration limit) {
        super("Attempt " + attempt + " timed out after " + TimeUnit.MILLISECONDS.convert(limit) + " ms");
    }
}
