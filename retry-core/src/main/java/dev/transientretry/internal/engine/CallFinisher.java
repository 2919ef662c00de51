package dev.transientretry.internal.engine;

import static java.util.Objects.requireNonNull;

import dev.transientretry.Attempt;
import dev.transientretry.StopRetryException;
import dev.transientretry.Task;
import dev.transientretry.TransientFaultException;
import dev.transientretry.internal.fault.Results;
import org.jspecify.annotations.Nullable;

/** Carries out a decision to end a call. */
final class CallFinisher {

    /** What the caller gets: the fallback's answer if there is a fallback, or else the failure, or else the result. */
    record Reply(
            @Nullable Object result,
            @Nullable Throwable failure,
            @Nullable Task<?, ?> fallback) {}

    private CallFinisher() {}

    /** If the reply is not {@code wanted}, since the caller has gone, no fallback runs. */
    static Reply finish(Call call, Decision proposed, boolean wanted) {
        Attempt last = call.lastAttempt();
        call.tellBreaker(proposed);
        boolean stored = proposed.isStored()
                || (proposed.mayStore(call) && call.operation().store(call));
        Decision decision = stored ? Decision.STORED : proposed;
        Throwable failure = last.failure() instanceof StopRetryException stop ? stop.getCause() : last.failure();
        Throwable answered = failure != null || decision.succeeded() ? failure : Results.failureIn(last.result());
        Task<?, ?> fallback = wanted && decision.getsFallback(call, answered)
                ? call.operation().fallback(answered)
                : null;
        if (decision.succeededAtOnce()) {
            call.plan.succeededAtOnce(call.time.start(), call.scope());
        } else if (decision.succeeded()) {
            call.returnTokens();
        } else if (call.enclosing != null && decision.stopsOuterRetries(call)) {
            call.enclosing.owner().log().failures().gaveUpOn(last);
        }
        call.plan.listeners.ended(call, decision, fallback != null);

        if (stored || fallback != null || !wanted) {
            Results.discard(last.result());
            return new Reply(null, null, fallback);
        }
        return new Reply(
                last.result(),
                decision.gaveUp() && call.policy().wrapOnGiveUp() ? wrap(call, decision) : failure,
                null);
    }

    private static TransientFaultException wrap(Call call, Decision decision) {
        TransientFaultException wrapped = new TransientFaultException(
                requireNonNull(decision.outcome()), call.lastAttempt(), call.time.lastWait(), call.time.totalWait());
        call.earlierFailures().forEach(wrapped::addSuppressed);
        return wrapped;
    }
}
