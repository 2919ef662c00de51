package dev.transientretry.internal.engine;

import dev.transientretry.Arbiter;
import dev.transientretry.Attempt;
import dev.transientretry.Fault;
import dev.transientretry.Fault.Origin;
import dev.transientretry.Outcome;
import dev.transientretry.RetryPolicy;
import dev.transientretry.Verdict;
import dev.transientretry.internal.fault.CallerTransaction;
import dev.transientretry.internal.fault.Causes;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * What follows an attempt: the call ends with an outcome, or waits and tries again.
 *
 * @param outcome how the call ends, or null if it goes on
 * @param waitNanos the wait before the next attempt
 */
public record Decision(@Nullable Outcome outcome, long waitNanos) {

    /** The one decision function. Every driver comes here after every attempt, and none has a rule of its own. */
    static Decision after(Call call, Attempt attempt) {
        RetryPolicy policy = call.policy();
        Fault fault = attempt.fault();
        Origin origin = fault == null ? null : fault.origin();
        if (origin == Origin.CANCELLATION) {
            return end(Outcome.CANCELLED);
        } else if (origin == Origin.ABORT) {
            return end(holdsError(attempt.failure()) ? Outcome.PERMANENT : Outcome.ABORTED);
        }

        // Is another attempt wanted?
        Arbiter arbiter = policy.arbiter();
        Verdict verdict = arbiter == null ? Verdict.UNDECIDED : arbiter.judge(attempt);
        boolean transientFault = fault != null && fault.isTransient();
        Outcome limit = arbiter != null && verdict == Verdict.ABORT ? arbiter.limitReached(attempt) : null;
        if (verdict == Verdict.ABORT && (limit == null || !(transientFault || call.forced))) {
            return end(Outcome.ABORTED);
        } else if (verdict == Verdict.DONE || (verdict == Verdict.UNDECIDED && !transientFault)) {
            boolean accepted = fault == null || (verdict == Verdict.DONE && attempt.failure() == null);
            Outcome success = attempt.number() == 1 ? Outcome.SUCCESS : Outcome.SUCCESS_AFTER_RETRY;
            return end(accepted ? success : Outcome.PERMANENT);
        }

        // Is it safe, and ours to make?
        if (spoils(call.callerTransaction(), origin)) {
            return end(Outcome.TRANSACTION);
        } else if (Evidence.hazard(call) != null) {
            return end(Outcome.UNSAFE);
        } else if (!policy.retryNested() && Evidence.innerRetryGaveUp(call)) {
            return end(Outcome.NESTED);
        }

        // Is there room for it?
        if (limit != null || call.isOutOfAttempts()) {
            return end(limit != null ? limit : Outcome.EXHAUSTED);
        }
        long asked = fault == null || fault.retryAfter() == null ? 0 : nanos(fault.retryAfter());
        long wait = Math.max(asked, backoff(call, origin));
        if ((asked > 0 && asked > nanos(policy.maxRetryAfter())) || wait > call.remainingNanos()) {
            return end(Outcome.TIMEOUT);
        } else if (call.isCalledOff()) {
            return end(Outcome.CANCELLED);
        }
        boolean polling = fault == null || origin == Origin.RESULT;
        return polling || call.takeToken() ? new Decision(null, wait) : end(Outcome.BUDGET);
    }

    static Decision end(Outcome outcome) {
        return new Decision(outcome, 0);
    }

    private static boolean holdsError(@Nullable Throwable failure) {
        return failure != null && Causes.of(failure).stream().anyMatch(Error.class::isInstance);
    }

    private static boolean spoils(CallerTransaction transaction, @Nullable Origin origin) {
        boolean database = origin == Origin.DATABASE || origin == Origin.DATABASE_CONNECTION;
        return transaction == CallerTransaction.ROLLBACK_ONLY || (transaction == CallerTransaction.ACTIVE && database);
    }

    private static long backoff(Call call, @Nullable Origin origin) {
        boolean connection = origin == Origin.CONNECTION || origin == Origin.DATABASE_CONNECTION;
        boolean immediate = call.policy().immediateFirstRetry() && call.attempts() == 1 && connection;
        return immediate ? 0 : call.policy().waitBefore(call.nextTerm()).toNanos();
    }

    private static long nanos(Duration duration) {
        return TimeUnit.NANOSECONDS.convert(duration);
    }
}
