package dev.transientretry.internal.fault;

import dev.transientretry.Fault;
import dev.transientretry.spi.HttpExchange;
import java.time.Duration;
import java.time.Instant;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What an HTTP status means under a policy. */
final class StatusFaults {

    private StatusFaults() {}

    /** The fault that the answer stands for, or null if it stands for none. */
    static @Nullable Fault of(@Nullable HttpExchange answer, Set<Integer> retried) {
        if (answer == null || (answer.status() < 400 && !retried.contains(answer.status()))) {
            return null;
        }
        int status = answer.status();
        boolean untouched = (status == 408 || status == 429 || status == 503) && answer.wasRefused();
        Fault.Kind kind = !retried.contains(status)
                ? Fault.Kind.PERMANENT
                : untouched ? Fault.Kind.NOT_EXECUTED : Fault.Kind.MAYBE_EXECUTED;
        Duration wait = RetryAfter.parse(answer.header().apply("Retry-After"), Instant.now());
        return new Fault(kind, Fault.Origin.RESPONSE, status, wait, null);
    }
}
