package dev.transientretry;

import java.util.Locale;

/** How a call ended. All but the first three are reasons for ending without success. */
public enum Outcome {
    /** The first attempt succeeded. */
    SUCCESS,
    /** A later attempt succeeded. */
    SUCCESS_AFTER_RETRY,
    /** The call is in the database and will be finished later. */
    STORED,
    /** No attempts were left. */
    EXHAUSTED,
    /** No time was left, or the server asked for a longer wait than the policy allows. */
    TIMEOUT,
    /** The failure is not transient. */
    PERMANENT,
    /** An {@code abort-on} rule, an arbiter, a hook or a {@link StopRetryException} ended the call. */
    ABORTED,
    /** Another attempt could have repeated an effect. */
    UNSAFE,
    /** The failure spoiled a transaction that the caller owns, so only the caller can retry. */
    TRANSACTION,
    /** The retry budget was empty. */
    BUDGET,
    /** An inner retry had already given up on the failure. */
    NESTED,
    /** An interrupt, a cancellation or a shutdown ended the call. */
    CANCELLED,
    /** The circuit breaker was open. */
    OPEN;

    private final String label = name().toLowerCase(Locale.ROOT);

    /** The name in meters and logs, such as {@code success_after_retry}. */
    public String label() {
        return label;
    }

    /** Whether an attempt succeeded. */
    public boolean isSuccess() {
        return this == SUCCESS || this == SUCCESS_AFTER_RETRY;
    }

    /** Whether the call gave up on a transient fault. Only then is a fallback run or the failure wrapped. */
    public boolean isGiveUp() {
        return this == EXHAUSTED
                || this == TIMEOUT
                || this == BUDGET
                || this == NESTED
                || this == UNSAFE
                || this == OPEN;
    }
}
