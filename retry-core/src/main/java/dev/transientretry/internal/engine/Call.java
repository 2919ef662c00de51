package dev.transientretry.internal.engine;

import static java.util.Objects.requireNonNull;

import dev.transientretry.Attempt;
import dev.transientretry.AttemptTimeoutException;
import dev.transientretry.Idempotent;
import dev.transientretry.OnTimeout;
import dev.transientretry.Outcome;
import dev.transientretry.RetryPolicy;
import dev.transientretry.Task;
import dev.transientretry.VoidTask;
import dev.transientretry.internal.fault.CallerTransaction;
import dev.transientretry.internal.fault.Classification;
import dev.transientretry.internal.fault.Results;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CancellationException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The state of one call. A driver takes it through {@link #begin}, then {@link #attempt}, {@link AttemptEvaluator#settle} and
 * a wait until the decision is to stop, then {@link CallFinisher#end}. One thread works on it at a time.
 */
public final class Call {

    private static final int MOST_EARLIER_FAILURES = 8;
    private static final Operation<?, ?> PLAIN =
            (Operation<String, RuntimeException>) () -> "only the defaults are used";

    final Plan plan;
    final Task<?, ?> task;
    final @Nullable AttemptScope enclosing;
    final Timeline time;

    /** What the latest attempt returned or threw, and whether it was cut. Once the call has ended, the answer. */
    @Nullable
    Object result;

    @Nullable
    Throwable failure;

    boolean cut;

    /** What the classifier found, kept only while the decision is taken. */
    @Nullable
    Classification finding;

    /** What settling made of the latest attempt. */
    @Nullable
    Attempt last;

    /** Null for as long as the call goes on. */
    @Nullable
    Outcome outcome;

    /** Whether the attempt before this one was retried only because the arbiter said so. */
    boolean forced;

    /** What the enclosing attempt holds against this one, if it is declared not idempotent. */
    @Nullable
    Effect effectOnEnclosing;

    /** Kept only for a policy that wraps. */
    @Nullable
    Deque<Throwable> earlierFailures;

    private @Nullable AttemptScope frame;
    private @Nullable Supplier<CallerTransaction> transaction;
    private int attempts;
    private int attemptsBeforeStoring;
    private int terms;
    private int tokens;

    Call(Plan plan, Task<?, ?> task, @Nullable AttemptScope enclosing, long start) {
        this.plan = plan;
        this.task = task;
        this.enclosing = enclosing == null ? null : enclosing.running();
        this.time = new Timeline(plan, start);
    }

    /** The attempts started so far. */
    public int attempts() {
        return attempts;
    }

    /** The frame of the latest attempt. */
    public AttemptScope frame() {
        return requireNonNull(frame, "no attempt has started");
    }

    /** The latest attempt that has been settled. */
    public Attempt lastAttempt() {
        return last != null ? last : new Attempt(attempts, Duration.ZERO, result, failure, null);
    }

    /** The policy that the call began with. */
    public RetryPolicy policy() {
        return plan.policy;
    }

    /** Says where to find the caller's transaction, when that is not on the thread that settles the attempts. */
    public void findTransactionWith(Supplier<CallerTransaction> source) {
        this.transaction = source;
    }

    /** Decides when a call is first replayed, from the attempt that it gave up on. Nothing runs, and nobody is told. */
    public Decision adopt(Attempt given) {
        restore(given.number(), 0, "");
        last = new Attempt(attempts, Duration.ZERO, given.result(), given.failure(), given.fault());
        return Decision.after(this, last);
    }

    /**
     * Makes one more attempt of a stored call, on this thread, and decides. Any wait is left to the caller. Listeners
     * hear of the attempt but of no end: the call has ended once already, as {@code stored}.
     *
     * @param attemptsMade all earlier attempts, in memory and stored
     * @param attemptsStored how many of those were replays; the policy's limits and waits count only these
     * @param age the time since the call was stored
     */
    public Decision replay(int attemptsMade, int attemptsStored, String idempotencyKey, Duration age) {
        restore(attemptsMade, attemptsStored, idempotencyKey);
        terms = attemptsStored + 1;
        time.age(age);
        attempt(plan.policy.onTimeout());
        return AttemptEvaluator.settle(this);
    }

    /** Takes over from a first attempt that ran before the call had any state. */
    Call afterBareAttempt(@Nullable AttemptScope made, @Nullable Object returned, @Nullable Throwable thrown) {
        attempts = 1;
        frame = made != null ? made : time.newFrame(null, null, 1);
        record(returned, thrown);
        return this;
    }

    /** Runs the {@code first} hook, and says whether the call goes on. */
    boolean begin() {
        VoidTask<?> first = plan.policy.first();
        if (first != null) {
            try {
                first.run();
                time.beginStep();
            } catch (Throwable refusal) {
                failure = refusal;
                outcome = Outcome.ABORTED;
            }
        }
        return outcome == null;
    }

    /** Runs the task once, until it returns or throws, or is cut in the given way. */
    void attempt(OnTimeout cutBy) {
        if (attempts > 0) {
            Results.discard(result);
            keepAsEarlier(failure);
            time.beginStep();
        }
        attempts = increased(attempts);
        frame = time.newFrame(enclosing, frame, attempts);
        last = null;
        if (enclosing != null && plan.policy.idempotent() == Idempotent.FALSE) {
            try {
                effectOnEnclosing = enclosing.beginEffect("a nested call that is declared not idempotent", null);
            } catch (CancellationException tooLate) {
                record(null, tooLate);
                return;
            }
        }
        AttemptRunner.run(this, cutBy);
    }

    /** Takes note of how the running attempt came out. */
    void record(@Nullable Object returned, @Nullable Throwable thrown) {
        result = returned;
        failure = thrown;
        cut = false;
    }

    /** Whether the attempt is a first success that nobody needs to look at. */
    boolean isPlainSuccess() {
        return failure == null && attempts == 1 && plan.trustsResults && plan.isPlain(result);
    }

    /** Ends a wait, and says whether another attempt follows. */
    boolean endWait(long planned, boolean passed) {
        if (plan.audience.needsTime()) {
            plan.audience.waited(time.sinceStep(plan.now()));
        }
        if (passed) {
            time.waited(planned);
        }
        // A late timer or a busy executor can overshoot the timeout that the decision respected.
        outcome = !passed ? Outcome.CANCELLED : remainingNanos() < 0 ? Outcome.TIMEOUT : null;
        return outcome == null;
    }

    long remainingNanos() {
        return Math.min(time.remaining(), AttemptScope.remainingIn(enclosing));
    }

    AttemptTimeoutException timeout() {
        return new AttemptTimeoutException(attempts, Duration.ofNanos(time.cutAfter()));
    }

    Operation<?, ?> operation() {
        return task instanceof Operation<?, ?> rich ? rich : PLAIN;
    }

    Idempotent idempotent() {
        return operation().idempotent(plan.policy.idempotent());
    }

    CallerTransaction callerTransaction() {
        if (!operation().joinsTransaction()) {
            return CallerTransaction.NONE;
        }
        return transaction == null ? CallerTransaction.onThisThread() : transaction.get();
    }

    boolean isCalledOff() {
        return plan.site.runtime.isDraining() || Thread.currentThread().isInterrupted();
    }

    boolean isOutOfAttempts() {
        int limit = plan.policy.maxAttempts();
        return limit != RetryPolicy.UNLIMITED && attempts - attemptsBeforeStoring >= limit;
    }

    /** Moves on in the backoff series. */
    int nextTerm() {
        terms = increased(terms);
        return terms;
    }

    boolean takeToken() {
        tokens = increased(tokens);
        return plan.budget == null || plan.budget.take();
    }

    void returnTokens() {
        if (plan.budget != null) {
            plan.budget.reward(tokens);
        }
    }

    private void restore(int attemptsMade, int attemptsStored, String idempotencyKey) {
        frame = AttemptScope.ofStoredCall(attemptsMade, idempotencyKey);
        attempts = attemptsMade;
        attemptsBeforeStoring = attemptsMade - attemptsStored;
    }

    private void keepAsEarlier(@Nullable Throwable earlier) {
        if (earlier != null && plan.policy.wrapOnGiveUp()) {
            if (earlierFailures == null) {
                earlierFailures = new ArrayDeque<>();
            } else if (earlierFailures.size() == MOST_EARLIER_FAILURES) {
                earlierFailures.removeFirst();
            }
            earlierFailures.addLast(earlier);
        }
    }

    /** A call with no limit may outlast an int. */
    private static int increased(int count) {
        return count == Integer.MAX_VALUE ? count : count + 1;
    }
}
