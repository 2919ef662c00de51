package dev.transientretry;

/** A call made no attempt, because its circuit breaker was open. */
public final class CircuitOpenException extends RuntimeException {

    private static final long serialVersionUID = 1;

    /** Reports an open breaker; {@code subject} says whose, in words that are safe to log. */
    public CircuitOpenException(String subject) {
        super("The breaker of " + subject + " is open, so no attempt was made");
    }
}
