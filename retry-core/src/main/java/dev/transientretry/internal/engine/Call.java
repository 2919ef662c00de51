package dev.transientretry.internal.engine;

import static java.util.Objects.requireNonNull;

import dev.transientretry.Attempt;
import dev.transientretry.AttemptTimeoutException;
import dev.transientretry.CircuitOpenException;
import dev.transientretry.Fault;
import dev.transientretry.Idempotent;
import dev.transientretry.OnTimeout;
import dev.transientretry.RetryPolicy;
import dev.transientretry.Task;
import dev.transientretry.VoidTask;
import dev.transientretry.internal.fault.Classifier;
import dev.transientretry.internal.fault.Libraries;
import dev.transientretry.internal.fault.Results;
import dev.transientretry.internal.scope.AttemptScope;
import dev.transientretry.internal.scope.EffectLog;
import dev.transientretry.spi.CallerTransaction;
import dev.transientretry.spi.Causes;
import dev.transientretry.spi.Checkpoint;
import dev.transientretry.spi.Effect;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CancellationException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The state of one call, which only this class changes. Each attempt flows one way: {@link #attempt} gives a result, and
 * {@link #settle} has it turned into a finding and then into a decision. One thread works on a call at a time.
 */
public final class Call {

    private static final int MOST_EARLIER_FAILURES = 8;
    private static final Operation<?, ?> PLAIN =
            (Operation<String, RuntimeException>) () -> "only the defaults are used";

    final Plan plan;
    final Task<?, ?> task;
    final @Nullable AttemptScope enclosing;
    final Timeline time;

    private @Nullable AttemptScope scope;

    /** What was found of the latest attempt that has been settled. */
    private @Nullable Finding last;

    /** What the enclosing attempt holds against this one, if it is declared not idempotent. */
    private @Nullable Effect effectOnEnclosing;

    /** Kept only for a policy that wraps. */
    private @Nullable Deque<Throwable> earlierFailures;

    private @Nullable Supplier<CallerTransaction> transaction;
    private List<Checkpoint> checkpoints = List.of();
    private boolean durable;
    private boolean replay;
    private boolean mayHaveRun;
    private int attempts;
    private int attemptsBeforeStoring;
    private int terms;
    private Budgets.@Nullable Loan loan;
    private Circuit.@Nullable Pass pass;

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

    /** The scope of the latest attempt. */
    public AttemptScope scope() {
        return requireNonNull(scope, "no attempt has started");
    }

    /** The call's idempotency key. One that has made no attempt gets a new one each time. */
    public String idempotencyKey() {
        return scope == null ? UUID.randomUUID().toString() : scope.idempotencyKey();
    }

    /** The latest attempt that has been settled. */
    public Attempt lastAttempt() {
        return lastFinding().attempt();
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
        return Decision.beforeFirstReplay(
                this,
                new Finding(new Attempt(attempts, Duration.ZERO, given.result(), given.failure(), given.fault())));
    }

    /**
     * Makes one more attempt of a stored call, on this thread, and decides. Any wait is left to the caller. An open breaker may turn it away. Listeners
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
        if (!passBreaker()) {
            return Decision.TURNED_AWAY;
        }
        Decision decision = settle(attempt(plan.policy.onTimeout()));
        tellBreaker(decision);
        return decision;
    }

    /** Takes over from a first attempt that ran on the fast path, before the call had any state. */
    Call afterFastPath(@Nullable AttemptScope made, Circuit.@Nullable Pass given) {
        pass = given;
        attempts = 1;
        scope = made != null ? made : time.newScope(null, null, 1);
        return this;
    }

    /** Runs the {@code first} hook, asks the breaker, and says whether the call goes on. */
    Decision begin() {
        VoidTask<?> first = plan.policy.first();
        if (first != null) {
            try {
                first.run();
                time.beginStep();
            } catch (Throwable refusal) {
                last = new Finding(new Attempt(0, Duration.ZERO, null, refusal, null));
                return Decision.RULE_THREW;
            }
        }
        return Decision.storesAtOnce(this) && storeUntried() ? Decision.STORED : Decision.atBreaker(passBreaker());
    }

    /** Runs the task once, until it returns or throws, or a timeout stops it in the given way. */
    AttemptResult attempt(OnTimeout onTimeout) {
        if (last != null) {
            Results.discard(last.attempt().result());
            keepAsEarlier(last.attempt().failure());
            time.beginStep();
        }
        attempts = increased(attempts);
        scope = time.newScope(enclosing, scope, attempts);
        if (durable) {
            scope.refuseOnce("a durable call, since a replay would not know that the step had run");
        } else if (plan.policy.hedge() != null) {
            scope.refuseOnce("a hedged call, since its copies run at the same time");
        }
        boolean declared = plan.policy.idempotent() == Idempotent.FALSE;
        String unseen = enclosing == null || scope.isIdempotent()
                ? null
                : declared
                        ? "a nested call that is declared not idempotent"
                        : operation().reach().unwatchedWrite();
        if (unseen != null) {
            try {
                Effect effect = Effect.begin(enclosing, unseen, null);
                effectOnEnclosing = declared && operation().reach().unwatchedWrite() == null ? effect : null;
            } catch (CancellationException tooLate) {
                return AttemptResult.failed(tooLate);
            }
        }
        return AttemptRunner.run(this, onTimeout);
    }

    /** Ends the running attempt, has it judged, and tells the listeners. It never throws. */
    Decision settle(AttemptResult result) {
        scope().end();
        if (isPlainSuccess(result)) {
            if (pass != null) {
                pass.attempted(Circuit.Health.UP);
            }
            last = new Finding(new Attempt(1, Duration.ZERO, result.value(), null, null));
            return Decision.FIRST_SUCCESS;
        }
        long now = plan.now();
        Duration elapsed = Duration.ofNanos(time.sinceStart(now));
        Finding finding = null;
        Decision decision;
        try {
            finding = AttemptEvaluator.evaluate(this, result, elapsed);
            if (pass != null) {
                pass.attempted(Decision.health(finding.attempt()));
            }
            decision = Decision.after(this, finding);
        } catch (Throwable broken) {
            Throwable failure =
                    finding == null ? result.failure() : finding.attempt().failure();
            if (failure != null && !Causes.contains(Causes.of(broken), failure)) {
                broken.addSuppressed(failure);
            }
            Results.discard(result.value());
            finding = new Finding(new Attempt(attempts, elapsed, null, broken, Classifier.ABORTED));
            decision = Decision.RULE_THREW;
        }
        last = finding;
        mayHaveRun |= !finding.wasNotExecuted();
        EffectLog log = scope().logIfAny();
        if (log != null && log.isClosed() && !decision.goesOn()) {
            // With no retry beside it, work that outlives the attempt may go on.
            log.setClosed(false);
        }
        if (effectOnEnclosing != null && finding.wasNotExecuted()) {
            effectOnEnclosing.refused();
        }
        plan.listeners.attempted(this, decision, now);
        return decision;
    }

    /** Ends a wait, which either passed or was cancelled. */
    Decision endWait(long planned, boolean passed) {
        if (plan.listeners.needTime()) {
            plan.listeners.waited(time.sinceStep(plan.now()));
        }
        if (passed) {
            time.waited(planned);
        }
        return Decision.afterWait(this, passed);
    }

    /** Whether the attempt is a first success that nobody needs to look at. */
    boolean isPlainSuccess(AttemptResult result) {
        return result.failure() == null
                && attempts == 1
                && !replay
                && plan.trustsResults
                && plan.isPlain(result.value());
    }

    Finding lastFinding() {
        return requireNonNull(last, "no attempt has been settled");
    }

    Collection<Throwable> earlierFailures() {
        return earlierFailures == null ? List.of() : earlierFailures;
    }

    /** Whether the attempt before this one was retried only because the arbiter said so. */
    boolean wasRetriedByArbiter() {
        return last != null && !last.isTransient();
    }

    /** Whether an attempt before this one may have been executed. */
    boolean mayHaveRunBefore() {
        return mayHaveRun;
    }

    /** Has each later attempt begin by putting this state back. */
    void returnTo(List<Checkpoint> shared) {
        checkpoints = shared;
    }

    List<Checkpoint> checkpoints() {
        return checkpoints;
    }

    /** Why the work cannot be run again whatever the policy says; null if it can. */
    @Nullable
    String obstacle() {
        for (int i = 0; i < checkpoints.size(); i++) {
            String obstacle = checkpoints.get(i).obstacle();
            if (obstacle != null) {
                return obstacle;
            }
        }
        return operation().obstacle();
    }

    /** This call, as one that may be stored. */
    Call durable() {
        durable = true;
        return this;
    }

    boolean isDurable() {
        return durable;
    }

    /** Whether the call has been stored, so that its schedule decides. */
    boolean isReplay() {
        return replay;
    }

    /** Whether the breaker that let this call in is open by now, or still is. */
    boolean meetsOpenBreaker() {
        return pass != null && pass.isOpenNow();
    }

    void tellBreaker(Decision end) {
        if (pass != null && end.countsForBreaker()) {
            pass.ended(end.showsOutage(this));
        }
    }

    /** Notes that the running attempt has more than one copy. */
    void hedged() {
        mayHaveRun = true;
    }

    /** The host that is likeliest to be why this attempt has failed or is slow; null if none is known. */
    @Nullable
    String suspectIn(AttemptScope attempt) {
        String host = operation().host();
        return host != null ? host : attempt.suspect();
    }

    /** The attempts that count toward the policy's limit: for a stored call, its replays. */
    int countedAttempts() {
        return attempts - attemptsBeforeStoring;
    }

    long remainingNanos() {
        return Math.min(time.remaining(), AttemptScope.remainingIn(enclosing));
    }

    AttemptTimeoutException timeout() {
        return new AttemptTimeoutException(attempts, Duration.ofNanos(time.attemptLimit()));
    }

    Operation<?, ?> operation() {
        return task instanceof Operation<?, ?> rich ? rich : PLAIN;
    }

    Class<?> owner() {
        return task instanceof Operation<?, ?> rich ? rich.owner() : task.getClass();
    }

    Idempotent idempotent() {
        return operation().idempotent(plan.policy.idempotent());
    }

    CallerTransaction callerTransaction() {
        if (!operation().joinsTransaction()) {
            return CallerTransaction.NONE;
        }
        return transaction == null ? Libraries.callerTransaction(null) : transaction.get();
    }

    boolean isShuttingDown() {
        return plan.site.runtime.isDraining();
    }

    /** Moves on in the backoff series. */
    int nextTerm() {
        terms = increased(terms);
        return terms;
    }

    boolean takeToken(@Nullable String host) {
        Budgets.Loan more = plan.budget == null ? null : plan.budget.borrow(host, loan);
        loan = more != null ? more : loan;
        return plan.budget == null || more != null;
    }

    void returnTokens() {
        if (plan.budget != null) {
            plan.budget.reward(scope, loan);
        }
    }

    /** If the call cannot be stored, an attempt is its only chance. */
    private boolean storeUntried() {
        last = new Finding(new Attempt(
                0,
                Duration.ZERO,
                null,
                new CancellationException("The application is shutting down"),
                Fault.notExecuted()));
        boolean stored = operation().store(this);
        last = stored ? last : null;
        return stored;
    }

    private boolean passBreaker() {
        Circuit circuit = plan.circuitOf(task);
        pass = circuit == null ? null : circuit.pass();
        if (circuit != null && pass == null) {
            // A replay has nobody to throw to.
            last = new Finding(new Attempt(
                    attempts,
                    Duration.ZERO,
                    null,
                    replay ? null : new CircuitOpenException(circuit.subject()),
                    Classifier.OPEN));
        }
        return circuit == null || pass != null;
    }

    private void restore(int attemptsMade, int attemptsStored, String idempotencyKey) {
        scope = AttemptScope.ofStoredCall(attemptsMade, idempotencyKey);
        attempts = attemptsMade;
        durable = true;
        replay = true;
        mayHaveRun = true;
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
