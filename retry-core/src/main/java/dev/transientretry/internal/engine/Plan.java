package dev.transientretry.internal.engine;

import dev.transientretry.Breaker;
import dev.transientretry.Budget;
import dev.transientretry.OnTimeout;
import dev.transientretry.RetryClock;
import dev.transientretry.RetryPolicy;
import dev.transientretry.Task;
import dev.transientretry.internal.fault.Classifier;
import dev.transientretry.internal.fault.Results;
import dev.transientretry.internal.scope.AttemptScope;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** A policy at one site, with everything that can be worked out before a call. Immutable. */
final class Plan {

    final RetrySite site;
    final RetryPolicy policy;
    final Classifier classifier;
    final Listeners listeners;
    final RetryClock clock;
    final @Nullable Budgets budget;
    final @Nullable Circuits circuits;

    /** The nearer of the two timeouts of a call. */
    final long callLimit;

    final long hardLimit;
    final long attemptLimit;

    /** Whether anything reads the durations of a call. If not, the clock is left alone. */
    final boolean timed;

    /** Whether a result that is no HTTP response ends the call with nothing left to decide or to tell. */
    final boolean trustsResults;

    /** Whether the first attempt can run before any state is made for the call. */
    final boolean hasFastPath;

    /** A result class known to be no HTTP response. It is written once, and a race only costs a look-up. */
    private @Nullable Class<?> plainResult;

    private final AtomicBoolean warnedOfHedging = new AtomicBoolean();

    /** A plan that takes over the budgets and breakers of {@code other}, where their settings are the same. */
    Plan(RetrySite site, RetryPolicy policy, @Nullable Plan other) {
        this.site = site;
        this.policy = policy;
        this.classifier = new Classifier(policy);
        this.listeners = new Listeners(policy);
        this.clock = policy.clock();
        Budget size = Decision.budgetOf(policy);
        this.budget = size == null
                ? null
                : other != null && other.budget != null && other.budget.hasSize(size)
                        ? other.budget
                        : new Budgets(size, clock);
        Breaker breaker = policy.breaker();
        this.circuits = breaker == null
                ? null
                : other != null && other.circuits != null && other.circuits.areLike(breaker, clock)
                        ? other.circuits
                        : new Circuits(breaker, clock, policy.name(), site.method());
        this.hardLimit = nanos(policy.hardTimeout());
        this.attemptLimit = nanos(policy.attemptTimeout());
        this.callLimit = Decision.latestStart(nanos(policy.timeout()), hardLimit);
        this.timed = callLimit != AttemptScope.NO_LIMIT
                || stopsAttempts()
                || policy.arbiter() != null
                || policy.hedge() != null
                || listeners.needTime();
        this.trustsResults = Decision.acceptsFirstResult(policy) && !listeners.hearOfFirstSuccess();
        this.hasFastPath = trustsResults
                && !stopsAttempts()
                && policy.hedge() == null
                && policy.first() == null
                && policy.faultInjector() == null
                && clock.equals(RetryClock.SYSTEM);
    }

    boolean stopsAttempts() {
        return hardLimit != AttemptScope.NO_LIMIT || attemptLimit != AttemptScope.NO_LIMIT;
    }

    /** Whether a blocking attempt runs on a worker's thread. */
    boolean abandonsAttempts() {
        return policy.onTimeout() == OnTimeout.ABANDON && (stopsAttempts() || policy.hedge() != null);
    }

    /** The breaker that this work has to pass, if any. */
    @Nullable
    Circuit circuitOf(Task<?, ?> task) {
        return circuits == null ? null : circuits.of(task instanceof Operation<?, ?> rich ? rich.host() : null);
    }

    /** A retrier learns only from a call what it is used for, so start-up cannot say this. */
    void warnIfUnhedged(boolean blocking) {
        String remedy = Decision.neededToHedge(policy, blocking);
        if (remedy != null && !warnedOfHedging.getAndSet(true)) {
            RetryLog.notHedged(policy.name(), remedy);
        }
    }

    long now() {
        return timed ? clock.nanoTime() : 0;
    }

    boolean isPlain(@Nullable Object result) {
        return result == null || result.getClass() == plainResult || learn(result.getClass());
    }

    /** All that a call whose first attempt succeeds has to do. */
    void succeededAtOnce(long start, @Nullable AttemptScope scope) {
        if (budget != null) {
            budget.reward(scope, null);
        }
        if (timed && listeners.needTime()) {
            listeners.firstSuccess(clock.nanoTime() - start);
        }
    }

    private boolean learn(Class<?> type) {
        boolean plain = !Results.mayHoldFailure(type);
        if (plain && plainResult == null) {
            plainResult = type;
        }
        return plain;
    }

    private static long nanos(@Nullable Duration limit) {
        return limit == null ? AttemptScope.NO_LIMIT : TimeUnit.NANOSECONDS.convert(limit);
    }
}
