package dev.transientretry;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * What a failure, or a rejected result, means for retrying.
 *
 * @param kind whether another attempt can help, and whether this one took effect
 * @param origin where the fault arose
 * @param status the HTTP status, or 0
 * @param retryAfter the least wait that the server asked for
 * @param effect what the failed operation may have changed, in words that are safe to log
 */
public record Fault(
        Kind kind,
        Origin origin,
        int status,
        @Nullable Duration retryAfter,
        @Nullable String effect) {

    /** The three kinds of fault. */
    public enum Kind {
        /** Transient, and the operation had no effect. */
        NOT_EXECUTED,
        /** Transient, and the operation may have taken effect. */
        MAYBE_EXECUTED,
        /** Another attempt would fail the same way. */
        PERMANENT
    }

    /** Where a fault arose. */
    public enum Origin {
        /** On the network, with no answer from the peer. */
        CONNECTION,
        /** In an HTTP response. */
        RESPONSE,
        /** In a database. */
        DATABASE,
        /** On the connection to a database. */
        DATABASE_CONNECTION,
        /** In a result that the policy's condition rejects. */
        RESULT,
        /** In an interrupt or a cancellation. */
        CANCELLATION,
        /** In an {@code abort-on} rule or a {@link StopRetryException}. */
        ABORT,
        /** In a failure that no rule knows. */
        UNRECOGNISED,
        /** Anywhere else. */
        OTHER,
        /** In a circuit breaker that is open. */
        BREAKER
    }

    /** A fault with no status, wait or effect. */
    public static Fault of(Kind kind, Origin origin) {
        return new Fault(kind, origin, 0, null, null);
    }

    /** Judges a failure, with its whole cause chain, as a policy with no rules of its own would. */
    public static Fault of(Throwable failure) {
        return Engine.classify(failure);
    }

    /** A transient fault that had no effect. */
    public static Fault notExecuted() {
        return of(Kind.NOT_EXECUTED, Origin.OTHER);
    }

    /** A transient fault that may have taken effect. */
    public static Fault maybeExecuted() {
        return of(Kind.MAYBE_EXECUTED, Origin.OTHER);
    }

    /** A fault that no retry cures. */
    public static Fault permanent() {
        return of(Kind.PERMANENT, Origin.OTHER);
    }

    /** This fault, with a least wait before the next attempt. */
    public Fault withRetryAfter(@Nullable Duration wait) {
        return new Fault(kind, origin, status, wait, effect);
    }

    /** This fault, as evidence of an effect. Only an idempotent call is retried after it. */
    public Fault withEffect(@Nullable String description) {
        return new Fault(kind, origin, status, retryAfter, description);
    }

    /** Whether another attempt can help. */
    public boolean isTransient() {
        return kind != Kind.PERMANENT;
    }
}
