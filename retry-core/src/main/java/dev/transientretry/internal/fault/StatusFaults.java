package dev.transientretry.internal.fault;

import dev.transientretry.Fault;
import dev.transientretry.RetryPolicy;
import dev.transientretry.spi.HttpExchange;
import java.time.Duration;
import java.time.Instant;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What an HTTP status means under a policy. */
record StatusFaults(Set<Integer> retried, Set<Integer> refused) {

    StatusFaults(RetryPolicy policy) {
        this(policy.retryOnStatus(), policy.refusedStatus());
    }

    /** The fault that the answer stands for, or null if it stands for none. */
    @Nullable
    Fault of(@Nullable HttpExchange answer) {
        if (answer == null || (answer.status() < 400 && !retried.contains(answer.status()))) {
            return null;
        }
        int status = answer.status();
        boolean untouched = !answer.redirected() && (refused.contains(status) || answer.saysComeBackLater());
        Fault.Kind kind = !retried.contains(status)
                ? Fault.Kind.PERMANENT
                : untouched ? Fault.Kind.NOT_EXECUTED : Fault.Kind.MAYBE_EXECUTED;
        Duration millis = RetryAfter.parse(answer.header().apply("retry-after-ms"), Instant.MAX);
        Duration wait = millis != null
                ? millis.dividedBy(1000)
                : RetryAfter.parse(answer.header().apply("Retry-After"), Instant.now());
        return new Fault(kind, Fault.Origin.RESPONSE, status, wait, null);
    }

    /** Whether the status proves that a request did not run. So does any client error that is not worth a retry. */
    boolean isRefusal(int status) {
        return refused.contains(status)
                || (status >= 400 && status < 500 && status != 408 && !retried.contains(status));
    }
}
