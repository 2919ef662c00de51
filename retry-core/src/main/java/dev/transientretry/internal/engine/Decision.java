package dev.transientretry.internal.engine;

import static java.util.Objects.requireNonNull;

import dev.transientretry.Arbiter;
import dev.transientretry.Attempt;
import dev.transientretry.Budget;
import dev.transientretry.Fault;
import dev.transientretry.Fault.Origin;
import dev.transientretry.Idempotent;
import dev.transientretry.OnTimeout;
import dev.transientretry.Outcome;
import dev.transientretry.RetryPolicy;
import dev.transientretry.Verdict;
import dev.transientretry.internal.scope.AttemptScope;
import dev.transientretry.spi.CallerTransaction;
import dev.transientretry.spi.Causes;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * What follows an attempt: the call ends with an outcome, or waits and tries again. Every rule about whether a call goes
 * on, and how it ends, is in this file. No other class of the engine, and no driver, tells one outcome from another.
 *
 * @param outcome how the call ends, or null if it goes on
 * @param waitNanos the wait before the next attempt
 * @param counts whether the attempt uses up one of those that a stored call's schedule allows
 */
public record Decision(@Nullable Outcome outcome, long waitNanos, boolean counts) {

    /** A stored call whose replays end this often in a row with no decision may be what brings its nodes down. */
    public static final int MOST_SETBACKS = 10;

    /** A replay that an open breaker did not let through. It has made no attempt, and stays due. */
    static final Decision TURNED_AWAY = new Decision(null, -1, false);

    static final Decision FIRST_SUCCESS = end(Outcome.SUCCESS);
    static final Decision STORED = end(Outcome.STORED);

    /** A hook, classifier, condition, arbiter or backoff of the user's threw. Going on would hide a wrong decision. */
    static final Decision RULE_THREW = end(Outcome.ABORTED);

    private static final Decision GO_ON = retryAfter(0);

    /** The one decision function. Every driver comes here after every attempt. */
    static Decision after(Call call, Finding finding) {
        RetryPolicy policy = call.policy();
        Attempt attempt = finding.attempt();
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
        Outcome limit = arbiter != null && verdict == Verdict.ABORT ? arbiter.limitReached(attempt) : null;
        if (verdict == Verdict.ABORT && (limit == null || !(finding.isTransient() || call.wasRetriedByArbiter()))) {
            return end(Outcome.ABORTED);
        } else if (verdict == Verdict.DONE || (verdict == Verdict.UNDECIDED && !finding.isTransient())) {
            boolean accepted = fault == null || (verdict == Verdict.DONE && attempt.failure() == null);
            Outcome success = attempt.number() == 1 && !call.isReplay() ? Outcome.SUCCESS : Outcome.SUCCESS_AFTER_RETRY;
            return end(accepted ? success : Outcome.PERMANENT);
        }

        // Is it safe, and ours to make?
        if (spoils(finding.transaction(), origin)) {
            return end(Outcome.TRANSACTION);
        } else if (finding.hazard() != null) {
            return end(Outcome.UNSAFE);
        } else if (finding.innerGaveUp() && !policy.retryNested()) {
            return end(Outcome.NESTED);
        }

        // Is there room for it?
        boolean polling = isPolling(attempt);
        boolean open = !polling && call.meetsOpenBreaker();
        // An outage that a breaker has noticed says nothing about a stored call, and costs it no attempt.
        boolean free = call.isReplay() && (open || origin == Origin.BREAKER);
        boolean lastAllowed =
                policy.maxAttempts() != RetryPolicy.UNLIMITED && call.countedAttempts() >= policy.maxAttempts();
        if (limit != null || (lastAllowed && !free)) {
            return end(limit != null ? limit : Outcome.EXHAUSTED);
        } else if (open && !free) {
            return end(Outcome.OPEN);
        }
        long asked = fault == null || fault.retryAfter() == null ? 0 : nanos(fault.retryAfter());
        long wait = Math.max(asked, backoff(call, origin));
        if ((asked > 0 && asked > nanos(policy.maxRetryAfter())) || wait > call.remainingNanos()) {
            return end(Outcome.TIMEOUT);
        } else if (call.isShuttingDown() || Thread.currentThread().isInterrupted()) {
            return end(Outcome.CANCELLED);
        }
        return polling || call.takeToken(finding.host()) ? new Decision(null, wait, !free) : end(Outcome.BUDGET);
    }

    static Decision atBreaker(boolean passed) {
        return passed ? GO_ON : end(Outcome.OPEN);
    }

    /** A shutdown has no time for the attempts of all the calls that are queued, but it has time to store them. */
    static boolean storesAtOnce(Call call) {
        return call.isDurable() && call.isShuttingDown();
    }

    /** Whether a slow attempt gets another copy. If so, the copy has been paid for. */
    static boolean hedges(Call call, AttemptScope attempt) {
        return call.idempotent() == Idempotent.TRUE
                && !call.isShuttingDown()
                && !call.meetsOpenBreaker()
                && call.callerTransaction() == CallerTransaction.NONE
                && (call.plan.budget == null || call.plan.budget.spend(call.suspectIn(attempt)));
    }

    /** What a policy that hedges lacks for work of this kind, as a remedy; null if nothing. */
    public static @Nullable String neededToHedge(RetryPolicy policy, boolean blocking) {
        if (policy.hedge() == null) {
            return null;
        } else if (policy.idempotent() != Idempotent.TRUE) {
            return "Set idempotent to true, if the work is safe to run twice at once"
                    + (blocking ? ", and on-timeout to abandon." : ".");
        }
        return blocking && policy.onTimeout() != OnTimeout.ABANDON
                ? "Set on-timeout to abandon, which runs blocking attempts on other threads."
                : null;
    }

    /** Any answer shows that the dependency is up, even a refusal. The application's own exception shows nothing. */
    static Circuit.Health health(Attempt attempt) {
        Fault fault = attempt.fault();
        if (fault == null || isPolling(attempt)) {
            return Circuit.Health.UP;
        } else if (fault.isTransient()) {
            return Circuit.Health.DOWN;
        }
        return fault.status() != 0 || fault.origin() == Origin.RESPONSE || fault.origin() == Origin.DATABASE
                ? Circuit.Health.UP
                : Circuit.Health.UNKNOWN;
    }

    /** A late timer or a busy executor can overshoot the timeout that {@link #after} respected, and the breaker can open meanwhile. */
    static Decision afterWait(Call call, boolean passed) {
        if (!passed) {
            return end(Outcome.CANCELLED);
        }
        return call.remainingNanos() < 0
                ? end(Outcome.TIMEOUT)
                : atBreaker(isPolling(call.lastAttempt()) || !call.meetsOpenBreaker());
    }

    /** A new stored call gets a replay, unless that could come neither as late as the server asked nor in time. */
    static Decision beforeFirstReplay(Call call, Finding last) {
        Decision decision = after(call, last);
        return decision.goesOn() || decision.outcome == Outcome.TIMEOUT ? decision : GO_ON;
    }

    /** A shutdown makes a replay fail in ways that say nothing about the call, so such an attempt costs it nothing. */
    public Decision duringShutdown() {
        return goesOn() || succeeded() ? this : new Decision(null, 0, false);
    }

    /** Whether a stored call is replayed again, after so many replays in a row that came to no decision. */
    public static boolean survives(int setbacks) {
        return setbacks < MOST_SETBACKS;
    }

    /** Whether {@link #after} takes any first result that is no HTTP response for a success, and so need not be asked. */
    static boolean acceptsFirstResult(RetryPolicy policy) {
        return policy.arbiter() == null && policy.retryOnResult() == null;
    }

    /** A policy with no limit means never to give up, so it has no budget either. */
    static @Nullable Budget budgetOf(RetryPolicy policy) {
        return policy.isLimited() ? policy.budget() : null;
    }

    /** The latest that an attempt may start. One that started on the hard timeout itself would be stopped before it ran. */
    static long latestStart(long timeout, long hardTimeout) {
        return Math.min(timeout, hardTimeout == AttemptScope.NO_LIMIT ? hardTimeout : hardTimeout - 1);
    }

    /** Whether another attempt follows. */
    public boolean goesOn() {
        return outcome == null;
    }

    /** Whether a replay made no attempt, since its breaker is open. */
    public boolean turnedAway() {
        return equals(TURNED_AWAY);
    }

    boolean isStored() {
        return outcome == Outcome.STORED;
    }

    /** Whether the call has succeeded. */
    public boolean succeeded() {
        return outcome != null && outcome.isSuccess();
    }

    /** Why the call ends, as meters, logs and dead letters spell it. */
    public String reason() {
        return requireNonNull(outcome).label();
    }

    boolean succeededAtOnce() {
        return outcome == Outcome.SUCCESS;
    }

    /** A call that gave up gets its fallback, or else is wrapped if its policy says so. */
    boolean gaveUp() {
        return outcome != null && outcome.isGiveUp();
    }

    /** A policy can have the fallback answer other failures too. One of the user's rules that threw is never hidden. */
    @SuppressWarnings("ReferenceEquality") // It equals any other abort.
    boolean getsFallback(Call call, @Nullable Throwable failure) {
        return gaveUp()
                || ((outcome == Outcome.PERMANENT || (outcome == Outcome.ABORTED && this != RULE_THREW))
                        && failure != null
                        && Causes.anyIs(Causes.of(failure), call.policy().fallbackOn()));
    }

    /** A durable call is stored when it gives up, and when a shutdown ends it. */
    boolean mayStore(Call call) {
        return gaveUp() || (outcome == Outcome.CANCELLED && call.isShuttingDown());
    }

    /** Whether the calls around this one must not retry its failure, which would multiply the attempts. */
    boolean stopsOuterRetries(Call call) {
        boolean retried = outcome != Outcome.UNSAFE && call.policy().maxAttempts() > 1;
        return gaveUp()
                && (retried || outcome == Outcome.NESTED || outcome == Outcome.OPEN)
                && call.lastAttempt().fault() != null;
    }

    /** A caller that left did not wait to see how the dependency would answer. */
    boolean countsForBreaker() {
        return outcome != Outcome.CANCELLED;
    }

    /** Whether the call counts against its breaker. Each replay is a call of its own, and one that goes on has given up for now. */
    boolean showsOutage(Call call) {
        return (gaveUp() || goesOn()) && health(call.lastAttempt()) == Circuit.Health.DOWN;
    }

    boolean isUnsafe() {
        return outcome == Outcome.UNSAFE;
    }

    Verdict verdict() {
        return goesOn() ? Verdict.RETRY : succeeded() ? Verdict.DONE : Verdict.ABORT;
    }

    static Decision retryAfter(long nanos) {
        return new Decision(null, nanos, true);
    }

    private static Decision end(Outcome outcome) {
        return new Decision(outcome, 0, true);
    }

    private static boolean isPolling(Attempt attempt) {
        return attempt.fault() == null || attempt.fault().origin() == Origin.RESULT;
    }

    private static boolean holdsError(@Nullable Throwable failure) {
        return failure != null && Causes.anyIs(Causes.of(failure), List.of(Error.class));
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
