package dev.transientretry.internal.engine;

import static java.util.Objects.requireNonNull;

import dev.transientretry.Outcome;
import dev.transientretry.RetryListener.EndEvent;
import dev.transientretry.StopRetryException;
import dev.transientretry.Task;
import dev.transientretry.TransientFaultException;
import dev.transientretry.internal.fault.Results;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** What happens when a call is over: it is stored, or gets its fallback, or its answer is put in its final form. */
final class CallFinisher {

    private CallFinisher() {}

    /**
     * Ends the call. Unless a fallback is returned, the call's result or failure is then the answer.
     *
     * @param wanted false if the caller has gone, so that no fallback runs
     */
    static @Nullable Task<?, ?> end(Call call, boolean wanted) {
        Outcome outcome = requireNonNull(call.outcome);
        Task<?, ?> fallback = null;
        boolean shutdown = outcome == Outcome.CANCELLED && call.plan.site.runtime.isDraining();
        if ((outcome.isGiveUp() || shutdown) && call.operation().store(call)) {
            outcome = Outcome.STORED;
        } else if (outcome.isGiveUp() && wanted) {
            fallback = call.operation().fallback(call.failure);
        }
        account(call, outcome);
        announce(call, outcome, fallback != null);
        if (outcome == Outcome.STORED || fallback != null || !wanted) {
            Results.discard(call.result);
            call.record(null, null);
        } else if (outcome.isGiveUp() && call.policy().wrapOnGiveUp()) {
            call.failure = wrap(call, outcome);
        } else if (call.failure instanceof StopRetryException stop) {
            call.failure = stop.getCause();
        }
        return fallback;
    }

    private static void account(Call call, Outcome outcome) {
        if (outcome == Outcome.SUCCESS) {
            call.plan.succeededAtOnce(call.time.start());
        } else if (outcome == Outcome.SUCCESS_AFTER_RETRY) {
            call.returnTokens();
        } else if (outcome.isGiveUp() && call.enclosing != null) {
            Evidence.reportGiveUp(call.enclosing, call.policy(), outcome, call.lastAttempt());
        }
    }

    private static void announce(Call call, Outcome outcome, boolean fallback) {
        Plan plan = call.plan;
        if (plan.audience.listens(outcome == Outcome.SUCCESS)) {
            Duration duration = Duration.ofNanos(call.time.sinceStart(plan.now()));
            String evidence = outcome == Outcome.UNSAFE ? Evidence.hazard(call) : null;
            plan.audience.end(new EndEvent(
                    plan.policy.name(), plan.site.method(), call.lastAttempt(), duration, outcome, fallback, evidence));
        }
        Runnable hook = plan.policy.last();
        if (hook != null) {
            try {
                hook.run();
            } catch (Throwable ignored) {
                RetryLog.ignored(hook, ignored);
            }
        }
    }

    private static TransientFaultException wrap(Call call, Outcome reason) {
        TransientFaultException wrapped =
                new TransientFaultException(reason, call.lastAttempt(), call.time.lastWait(), call.time.totalWait());
        if (call.earlierFailures != null) {
            call.earlierFailures.forEach(wrapped::addSuppressed);
        }
        return wrapped;
    }
}
